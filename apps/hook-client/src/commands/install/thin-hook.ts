// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are the shell's expansions.
import { CALLER_VARIABLES } from '../../link/environment.ts'
import { SHARED_SOCKET } from '../../link/place.ts'

const variables = CALLER_VARIABLES.map((name) => `"${name}=$${name}"`).join(' \\\n        ')

/**
 * The launcher's part for `hook`. It passes the agent's input to the link and prints the reply, so that no Node starts.
 * `agents/hook-call.ts` has the fields, and `link/wire.ts` the reply. The launcher defines `start`, which becomes the client.
 *
 * It trusts only a socket of the user's own, in a folder of the user's own. A call that fails has a link started and is
 * made again. A notice gets two seconds, and a request for as long as the link's heartbeats keep coming.
 */
export const THIN_HOOK = `if [ "$1" = hook ] && { [ $# = 1 ] || [ "$#$2" = 3--agent ]; } && command -v curl >/dev/null; then
  { read -r host </proc/sys/kernel/hostname || host=$(uname -n); } 2>/dev/null
  folder=\${NODBELL_HOME:-\${XDG_STATE_HOME:-$HOME/.local/state}/nodbell}/links/\${NODBELL_HOST:-$host}
  input=$(cat) since= line='
'
  case $input in
    *'"PermissionRequest"'* | *'"Elicitation"'*) patience='--speed-limit 2 --speed-time 1' ;;
    *) patience='--max-time 2' ;;
  esac
  for attempt in 1 2 3 4; do
    reply=$([ ! -L "$folder" ] && cd "$folder" 2>/dev/null && [ -O . ] && [ -O ${SHARED_SOCKET} ] &&
      { printf '%s\\0' "\${3:-claude}" $$ $PPID "$since" \\
        ${variables} ''
        printf %s "$input"; } 2>/dev/null |
      curl -q -sfN $patience --noproxy '*' --unix-socket ${SHARED_SOCKET} -H Expect: --data-binary @- http://link/hook) &&
      case \${reply##*$line} in
        0*) reply=\${reply##*$line}; printf %s "\${reply#0}"; exit 0 ;;
        1*) reply=\${reply##*$line}; printf '%s\\n' "\${reply#1}" >&2; exit 1 ;;
      esac
    since=\${since:-\${reply%%$line*}}
    (start link --start) </dev/null >/dev/null 2>&1 || break
  done
  start "$@" --since="$since" <<EOF
$input
EOF
  exit 0
fi`
