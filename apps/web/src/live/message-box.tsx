import type { JSX } from 'preact'
import { useRef, useState } from 'preact/hooks'
import { isLive, limits } from '#protocol'
import { common } from '../language/words.ts'
import type { Conversation } from '../store/conversations.ts'
import { messageDraft, setMessageDraft } from '../store/messages.ts'
import { useSession } from '../store/session.ts'
import { Problem, useAction } from '../ui/action.tsx'
import { Icon } from '../ui/icon.tsx'
import { IconButton } from '../ui/icon-button.tsx'
import { Exact } from '../ui/visible.tsx'
import { attach, attachmentsOf, setAttachments, uploadAll, useAttachments } from './attachments.ts'
import { sizeText } from './file-buttons.tsx'
import { can, type Target, useTarget } from './instruct.ts'
import { newMessage, sayOnce } from './say.ts'
import { t } from './words.ts'

/** The box stays for as long as it holds something or is typed in, whatever becomes of the conversation. */
export function MessageBox({ conversation }: { conversation: Conversation }): JSX.Element | null {
  const { key, status } = conversation
  const { route, device } = useSession()
  const { database } = device
  const target = useTarget(conversation)
  const text = messageDraft(key)
  const attachments = useAttachments(database, key)
  const picker = useRef<HTMLInputElement>(null)
  const attaching = useAction()
  const [hasFocus, setFocus] = useState(false)
  const [upload, setUpload] = useState<{ share: number; cancel(): void }>()
  const [failure, setFailure] = useState<unknown>()

  const takesMessages = can(conversation, 'say')
  const isEmpty = !text.trim() && attachments.length === 0
  const isTooLong = text.length > limits.messageCharacters
  const isReady = !!target && takesMessages && !isEmpty && !isTooLong && !upload && !attaching.isBusy

  async function send(to: Target): Promise<void> {
    const uploading = new AbortController()
    const onProgress = (share: number): void => setUpload({ share, cancel: () => uploading.abort() })
    const files = await uploadAll(to.device, attachments, { signal: uploading.signal, onProgress })
      .catch((error) => (uploading.signal.aborted ? undefined : Promise.reject(error)))
      .finally(() => setUpload(undefined))
    if (!files) return
    const message = newMessage(conversation, messageDraft(key), files)
    const sending = sayOnce(conversation, to, message)
    setMessageDraft(key, '')
    void setAttachments(database, key, [])
    // By the next frame, the message has its row.
    if (route.value.screen === 'conversation')
      requestAnimationFrame(() => scrollTo(0, document.documentElement.scrollHeight))
    // Nothing has left, so it all goes back into the box, ahead of whatever has been typed since.
    await sending.catch((error) => {
      setMessageDraft(key, [message.text, messageDraft(key)].filter(Boolean).join('\n'))
      void setAttachments(database, key, [...attachments, ...attachmentsOf(key)])
      throw error
    })
  }

  function submit(event: Event): void {
    event.preventDefault()
    if (!isReady) return
    setFailure(undefined)
    send(target).catch(setFailure)
  }

  function add(files: FileList | null | undefined): void {
    const picked = [...(files ?? [])]
    if (picked.length > 0 && can(conversation, 'files') && !upload)
      void attaching.run(() => attach(database, key, picked))
  }

  if (!takesMessages && isEmpty && !hasFocus) return null
  return (
    <form class="stack tight" onSubmit={submit}>
      <Problem of={failure} lead={t.message.notSent} />
      <Problem of={attaching.failure ?? (isTooLong && t.message.tooLong(limits.messageCharacters))} />
      {!takesMessages && status && !isLive(status.state) && <small class="dock-note">{t.message.ended}</small>}
      {attachments.length > 0 && (
        <ul class="chips" aria-label={t.files.attached}>
          {attachments.map((file, index) => (
            <li key={index} class="chip">
              <span>
                <Exact text={file.name} />
              </span>
              <small>{sizeText(file.bytes.length)}</small>
              {!upload && (
                <IconButton
                  icon="close"
                  label={t.files.remove(file.name)}
                  onClick={() => setAttachments(database, key, attachments.toSpliced(index, 1))}
                />
              )}
            </li>
          ))}
        </ul>
      )}
      {upload && (
        <div class="transfer">
          <progress value={upload.share} aria-label={t.files.uploading} />
          <button type="button" class="quiet" onClick={upload.cancel}>
            {common.cancel}
          </button>
        </div>
      )}
      <div class="message-box">
        {takesMessages && can(conversation, 'files') && (
          <>
            <IconButton icon="attach" label={t.files.attach} onClick={() => picker.current?.click()} />
            <input
              ref={picker}
              type="file"
              multiple
              hidden
              onChange={({ currentTarget }) => {
                add(currentTarget.files)
                currentTarget.value = ''
              }}
            />
          </>
        )}
        <div class="grow" data-text={text}>
          <textarea
            rows={1}
            aria-label={t.message.label}
            placeholder={t.message.label}
            value={text}
            onInput={(event) => setMessageDraft(key, event.currentTarget.value)}
            onFocus={() => setFocus(true)}
            onBlur={() => setFocus(false)}
            onPaste={(event) => add(event.clipboardData?.files)}
            onKeyDown={(event) => event.key === 'Enter' && (event.metaKey || event.ctrlKey) && submit(event)}
          />
        </div>
        <button type="submit" class="primary send" aria-label={t.send} title={t.send} disabled={!isReady}>
          <Icon name={target?.passkey ? 'key' : 'send'} />
        </button>
      </div>
    </form>
  )
}
