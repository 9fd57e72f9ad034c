// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are the shell's expansions.
import { CALLER_VARIABLES } from '../../link/environment.ts'
import { SHARED_SOCKET } from '../../link/place.ts'

const variables = CALLER_VARIABLES.map((name) => `"${name}=$${name}"`).join(' \\\n        ')

const FIND_FOLDER = `{ read -r host </proc/sys/kernel/hostname || host=$(uname -n); } 2>/dev/null
  folder=\${NODBELL_HOME:-\${XDG_STATE_HOME:-$HOME/.local/state}/nodbell}/links/\${NODBELL_HOST:-$host}`

/** Only a socket of the user's own, in a folder of the user's own, is trusted. */
const ENTER_FOLDER = `[ ! -L "$folder" ] && cd "$folder" 2>/dev/null && [ -O . ] && [ -O ${SHARED_SOCKET} ]`

/** The launcher's part for Claude Code's mod: it prints the path of the link's socket, if there is one to trust. */
export const FIND_SOCKET = `if [ "$1" = --socket ]; then
  ${FIND_FOLDER}
  ${ENTER_FOLDER} && printf %s "$PWD/${SHARED_SOCKET}"
  exit
fi`

/**
 * The launcher's part for `hook`. It passes the agent's input to the link and prints the reply, so that no Node starts.
 * `agents/hook-call.ts` has the fields, and `link/wire.ts` the reply. The launcher defines `start`, which becomes the client.
 *
 * A call that fails has a link started and is made again. A notice gets two seconds, and a request for as long as the
 * link's heartbeats keep coming.
 */
export const THIN_HOOK = `if [ "$1" = hook ] && { [ $# = 1 ] || [ "$#$2" = 3--agent ]; } && command -v curl >/dev/null; then
  ${FIND_FOLDER}
  input=$(cat) since= line='
'
  case $input in
    *'"PermissionRequest"'* | *'"Elicitation"'*) patience='--speed-limit 2 --speed-time 1' ;;
    *) patience='--max-time 2' ;;
  esac
  for attempt in 1 2 3 4; do
    reply=$(${ENTER_FOLDER} &&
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
