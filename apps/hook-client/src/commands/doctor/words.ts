import { localized } from '../../system/language.ts'

export const words = localized(
  {
    summary: 'Check the whole path from the agent to your phone, and name each fix',
    details:
      "Run it in a project to check that project's settings too. It exits 1 on a fault, and 0 on warnings alone.",
    jsonOption: 'Print { ok, findings: [{ check, status, message }] }',
    faults: (count: number) => `${count} ${count === 1 ? 'fault' : 'faults'} found.`,
    noFaults: 'No faults found. "nodbell test" rings your devices.',
    oldNode: (version: string) =>
      `Node ${version} is not supported. Install 20.19, or 22.12 or later, and run "nodbell install" with it.`,
    clientMissing: (path: string) => `The hooks call ${path}, which is missing. Run "nodbell install".`,
    clientBroken: (path: string) => `${path} does not start without your shell's PATH. Run "nodbell install".`,
    clientDiffers: (installed: string, running: string) =>
      `The hooks run nodbell ${installed}, and this is ${running}. Run "nodbell install".`,
    shellQuiet: 'Your shell starts in silence.',
    shellPrints: (shell: string, text: string) =>
      `"${shell}" prints "${text}" as it starts, which can void a hook's answer. In your profile, print only when the shell is interactive: case $- in *i*) echo … ;; esac`,
    agentNotFound: (agent: string) =>
      `${agent} is not on the PATH, so its version is unknown. Install it, or add it to the PATH.`,
    hasBom: (file: string, agent: string, name: string) =>
      `${file} begins with a byte order mark, which ${agent} cannot read. Save it without one, or run "nodbell install --agent ${name}".`,
    notInstalled: (agent: string, name: string) =>
      `${agent} has no nodbell hooks in effect. Run "nodbell install --agent ${name}".`,
    hooksDiffer: (file: string, options: string) =>
      `The hooks in ${file} are not the ones that this version installs. Run "nodbell install ${options}".`,
    hookIn: (event: string, file: string) => `${file}, ${event} hook`,
    repeated: (where: string, file: string) => `${where}: the same hook is already in ${file}. Remove one of them.`,
    ringsTwice: (files: string) =>
      `Two different commands start nodbell's hook, so everything rings twice. Remove one from ${files}.`,
    ntfyLeftover: (where: string) =>
      `${where}: it still sends to ntfy, unencrypted. Remove it, or point it at "nodbell bridge".`,
    noCommand: (where: string) => `${where}: it has no "command". Add one, or remove the hook.`,
    missing: (path: string) => `${path} does not exist. Correct the path (quote one with spaces), or remove the hook.`,
    notExecutable: (path: string) => `${path} is not executable. Run "chmod +x" on it.`,
    notOnPath: (program: string) => `"${program}" is not on the PATH. Install it, or give its full path.`,
    relative: (path: string) => `${path} is relative, so it breaks when the agent works in another folder.`,
    notSet: (variable: string) => `This agent does not set $${variable}.`,
    anchorPath: (variable: string | undefined) =>
      `Give the script's full path, or start it with ${variable ? `"$${variable}"` : '"$(git rev-parse --show-toplevel)" in a repository'}.`,
    ntfyPlugin: (name: string) =>
      `A hook of the plugin ${name} still sends to ntfy, unencrypted. Run "claude plugin disable ${name}", or point it at "nodbell bridge".`,
    crlfScript: (path: string) => `${path} has Windows line endings, so it cannot start. Save it with LF.`,
    badProxy: "The proxy's address is not a URL. Correct HTTPS_PROXY, as in http://proxy.example:3128.",
    noProxy: 'None is used.',
    throughProxy: (proxy: string) => `Through ${proxy}`,
    proxyFailed: (proxy: string, cause: string) =>
      `The proxy ${proxy} did not connect (${cause}). Check HTTPS_PROXY and its password, or add the relay to NO_PROXY.`,
    tlsFailed: (origin: string, cause: string) =>
      `No secure connection to ${origin} (${cause}). Check its certificate and this machine's clock. For a private CA, set NODE_EXTRA_CA_CERTS and pair again.`,
    loopback: 'Not needed: the relay is on this machine.',
    plainHttp: `The relay is reached over plain HTTP, which exposes this machine's session. Serve it over HTTPS, and run "nodbell config set relay URL".`,
    unverified:
      'NODE_TLS_REJECT_UNAUTHORIZED=0 turns off certificate checks. Unset it; for a private CA, set NODE_EXTRA_CA_CERTS.',
    caMissing: (path: string) => `NODE_EXTRA_CA_CERTS names ${path}, which does not exist. Correct or unset it.`,
    certificateValid: "The relay's certificate is valid.",
    relayDown: (origin: string, cause: string) =>
      `${origin} does not answer (${cause}). Start the relay or check the network. If its address has changed, run "nodbell config set relay URL".`,
    relayUnwell: (origin: string, status: number) =>
      `${origin} answers with HTTP ${status}. Look at the relay's log. If its address has changed, run "nodbell config set relay URL".`,
    clocksAgree: "This machine's clock agrees with the relay's.",
    clocksDiffer: (here: string, relay: string) =>
      `It is ${here} here and ${relay} at the relay. Set the wrong clock: a machine's puts wrong times on cards, and the relay's can stop pushes.`,
    pairedAs: (name: string) => `Paired as ${name}`,
  },
  {
    summary: 'エージェントからスマートフォンまでの経路を点検し、直し方を示す',
    details: 'プロジェクト内で実行すると、その設定も点検します。終了コードは、問題があれば 1、警告だけなら 0 です。',
    jsonOption: '{ ok, findings: [{ check, status, message }] } の形で出力します',
    faults: (count) => `${count} 件の問題が見つかりました。`,
    noFaults: '問題は見つかりませんでした。「nodbell test」でデバイスに通知を送れます。',
    oldNode: (version) =>
      `Node ${version} には対応していません。20.19、または 22.12 以降を入れて「nodbell install」を実行してください。`,
    clientMissing: (path) => `フックが呼び出す ${path} がありません。「nodbell install」を実行してください。`,
    clientBroken: (path) => `${path} は、シェルの PATH がないと起動しません。「nodbell install」を実行してください。`,
    clientDiffers: (installed, running) =>
      `フックは nodbell ${installed} で動いていますが、このコマンドは ${running} です。「nodbell install」を実行してください。`,
    shellQuiet: 'シェルは起動時に何も出力しません。',
    shellPrints: (shell, text) =>
      `「${shell}」が起動時に「${text}」と出力するため、フックの回答が無効になることがあります。プロファイルでは対話シェルのときだけ出力してください: case $- in *i*) echo … ;; esac`,
    agentNotFound: (agent) =>
      `${agent} が PATH にないため、バージョンを確認できません。インストールするか、PATH に追加してください。`,
    hasBom: (file, agent, name) =>
      `${file} の先頭に BOM があり、${agent} は読み込めません。BOM なしで保存するか、「nodbell install --agent ${name}」を実行してください。`,
    notInstalled: (agent, name) =>
      `${agent} に有効な nodbell のフックがありません。「nodbell install --agent ${name}」を実行してください。`,
    hooksDiffer: (file, options) =>
      `${file} のフックが、このバージョンのものと異なります。「nodbell install ${options}」を実行してください。`,
    hookIn: (event, file) => `${file} の ${event} フック`,
    repeated: (where, file) => `${where}: 同じフックが ${file} にもあります。どちらかを削除してください。`,
    ringsTwice: (files) =>
      `2 つの異なるコマンドが nodbell のフックを起動するため、通知が二重になります。どちらかを削除してください: ${files}`,
    ntfyLeftover: (where) =>
      `${where}: 今も暗号化せずに ntfy へ送信しています。削除するか、送信先を「nodbell bridge」に変えてください。`,
    noCommand: (where) => `${where}: 「command」がありません。追加するか、フックを削除してください。`,
    missing: (path) => `${path} がありません。パスを直す（空白を含む場合は引用符で囲む）か、フックを削除してください。`,
    notExecutable: (path) => `${path} に実行権限がありません。「chmod +x」で付けてください。`,
    notOnPath: (program) => `「${program}」が PATH にありません。インストールするか、絶対パスで指定してください。`,
    relative: (path) => `${path} は相対パスなので、エージェントが別のフォルダーで作業すると動きません。`,
    notSet: (variable) => `このエージェントは $${variable} を設定しません。`,
    anchorPath: (variable) =>
      `スクリプトを絶対パスで指定するか、${variable ? `"$${variable}"` : 'リポジトリ内なら "$(git rev-parse --show-toplevel)"'} から始めてください。`,
    ntfyPlugin: (name) =>
      `プラグイン ${name} のフックが、今も暗号化せずに ntfy へ送信しています。「claude plugin disable ${name}」を実行するか、送信先を「nodbell bridge」に変えてください。`,
    crlfScript: (path) => `${path} は改行コードが CRLF のため起動できません。LF で保存してください。`,
    badProxy:
      'プロキシのアドレスが URL ではありません。HTTPS_PROXY を http://proxy.example:3128 の形に直してください。',
    noProxy: '使用していません。',
    throughProxy: (proxy) => `${proxy} 経由`,
    proxyFailed: (proxy, cause) =>
      `プロキシ ${proxy} 経由で接続できません（${cause}）。HTTPS_PROXY とパスワードを確認するか、リレーを NO_PROXY に追加してください。`,
    tlsFailed: (origin, cause) =>
      `${origin} に安全に接続できません（${cause}）。証明書とこのマシンの時刻を確認してください。プライベート CA の場合は、NODE_EXTRA_CA_CERTS を設定してペアリングし直してください。`,
    loopback: 'リレーがこのマシン上にあるため不要です。',
    plainHttp:
      'リレーに HTTP で接続しているため、このマシンのセッションが漏れるおそれがあります。HTTPS で公開し、「nodbell config set relay URL」を実行してください。',
    unverified:
      'NODE_TLS_REJECT_UNAUTHORIZED=0 により証明書の検証が無効です。解除してください。プライベート CA には NODE_EXTRA_CA_CERTS を使います。',
    caMissing: (path) => `NODE_EXTRA_CA_CERTS が指す ${path} がありません。修正するか解除してください。`,
    certificateValid: 'リレーの証明書は有効です。',
    relayDown: (origin, cause) =>
      `${origin} が応答しません（${cause}）。リレーを起動するか、ネットワークを確認してください。アドレスが変わった場合は、「nodbell config set relay URL」を実行してください。`,
    relayUnwell: (origin, status) =>
      `${origin} が HTTP ${status} を返しました。リレーのログを確認してください。アドレスが変わった場合は、「nodbell config set relay URL」を実行してください。`,
    clocksAgree: 'このマシンの時計はリレーと一致しています。',
    clocksDiffer: (here, relay) =>
      `このマシンの時刻は ${here}、リレーの時刻は ${relay} です。ずれている方の時計を合わせてください。マシンがずれるとカードの時刻が狂い、リレーがずれるとプッシュが届かなくなることがあります。`,
    pairedAs: (name) => `${name} としてペアリング済みです。`,
  },
)
