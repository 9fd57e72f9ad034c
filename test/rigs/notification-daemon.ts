// A desktop's notification area, on a private D-Bus: it sees what a person would see, and presses what they could.
import dbus from 'dbus-next'
import { createSandbox } from './sandbox.ts'
import { startSessionBus } from './session-bus.ts'
import { match, until } from './until.ts'

const service = 'org.freedesktop.Notifications'
const path = '/org/freedesktop/Notifications'
const closedBy = { user: 2, sender: 3 }

export type DesktopNotification = {
  title: string
  body: string
  /** The buttons' labels. */
  buttons: string[]
  /** Presses a button, or with no label the notification itself. */
  press(label?: string): void
  dismiss(): void
}

export type NotificationDaemon = {
  /** Sends a program's notifications here. */
  env: { DBUS_SESSION_BUS_ADDRESS: string }
  /** What is on screen now, and all that ever was. */
  shown(): DesktopNotification[]
  history: DesktopNotification[]
  /** Waits for one on screen whose title or body matches. */
  waitFor(wanted: string | RegExp, timeout?: number): Promise<DesktopNotification>
  stop(): Promise<void>
}

type NotifyArguments = [app: string, replaces: number, icon: string, title: string, body: string, actions: string[]]

export async function startNotificationDaemon(): Promise<NotificationDaemon> {
  const sandbox = await createSandbox()
  const busAddress = await startSessionBus(sandbox)
  // Errors come only from the bus going away, in stop().
  const bus = dbus.sessionBus({ busAddress }).on('error', () => {})
  const onScreen = new Map<number, DesktopNotification>()
  const history: DesktopNotification[] = []

  const emit = (name: string, signature: string, ...body: unknown[]): void =>
    bus.send(dbus.Message.newSignal(path, service, name, signature, body))

  function close(id: number, reason: number): void {
    if (onScreen.delete(id)) emit('NotificationClosed', 'uu', id, reason)
  }

  function show(...[, replaces, , title, body, actions]: NotifyArguments): number {
    const id = replaces || history.length + 1
    // Keys and labels alternate. The key "default" stands for the notification itself.
    const keyOf = new Map(
      actions.flatMap((key, index) => (index % 2 || key === 'default' ? [] : [[actions[index + 1] ?? '', key]])),
    )
    const notification: DesktopNotification = {
      title,
      body,
      buttons: [...keyOf.keys()],
      press(label) {
        const key = label === undefined ? 'default' : keyOf.get(label)
        if (!key) throw new Error(`"${title}" has no button "${label}", only: ${notification.buttons.join(', ')}`)
        emit('ActionInvoked', 'us', id, key)
      },
      dismiss: () => close(id, closedBy.user),
    }
    onScreen.set(id, notification)
    history.push(notification)
    return id
  }

  bus.addMethodHandler((call: dbus.Message) => {
    if (call.interface !== service) return false
    const reply = (signature: string, ...body: unknown[]): true => {
      bus.send(dbus.Message.newMethodReturn(call, signature, body))
      return true
    }
    switch (call.member) {
      case 'GetCapabilities':
        return reply('as', ['actions', 'body'])
      case 'GetServerInformation':
        return reply('ssss', 'test', 'nodbell', '1', '1.2')
      case 'Notify':
        return reply('u', show(...(call.body as NotifyArguments)))
      case 'CloseNotification':
        close(call.body[0], closedBy.sender)
        return reply('')
      default:
        return false
    }
  })
  await bus.requestName(service, 0)

  const shown = (): DesktopNotification[] => [...onScreen.values()]
  return {
    env: { DBUS_SESSION_BUS_ADDRESS: busAddress },
    shown,
    history,
    waitFor: (wanted, timeout) =>
      until(
        () => `a notification with ${wanted}, among ${JSON.stringify(shown())}`,
        () => shown().findLast(({ title, body }) => match(`${title}\n${body}`, wanted)),
        timeout,
      ),
    async stop() {
      bus.disconnect()
      await sandbox.stop()
    },
  }
}
