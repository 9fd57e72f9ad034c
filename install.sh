#!/bin/sh
# Installs the nodbell client as ~/.local/bin/nodbell. It needs neither Node nor root.
#
#   sh install.sh [--from RELEASE] [RELAY [OPTIONS OF "nodbell pair"]]
#
# RELEASE is the address or the folder that holds the files of a release. Given a RELAY, it goes on to pair.
set -eu

# A release that knows its own address has it here.
published=''

# Prints the first text, or in a Japanese locale the second.
say() {
  case "${LC_ALL:-${LC_MESSAGES:-${LANG:-}}}" in
    ja | ja[_.]*) printf '%s\n' "$2" ;;
    *) printf '%s\n' "$1" ;;
  esac
}

fail() {
  say "nodbell: $1" "nodbell: $2" >&2
  exit 1
}

has() { command -v "$1" >/dev/null 2>&1; }

# Sets `name` to the executable for this machine.
choose_executable() {
  case "$(uname -s)" in
    Linux) system=linux ;;
    Darwin) system=darwin ;;
    *) fail 'This runs on Linux and macOS. On Windows, run it inside WSL.' \
      'Linux と macOS に対応しています。Windows では WSL の中で実行してください。' ;;
  esac
  case "$(uname -m)" in
    x86_64 | amd64) name="nodbell-$system-x64" ;;
    aarch64 | arm64) name="nodbell-$system-arm64" ;;
    *) name="nodbell-$system-$(uname -m)" ;;
  esac
}

# The checksums come from the same place as the executable, so the way there must be one that nobody can tamper with.
check_release() {
  host=${release#http://}
  host=${host%%/*}
  case "$release" in
    '') fail 'Say where the release is: sh install.sh --from RELEASE [RELAY]' \
      'リリースの場所を指定してください: sh install.sh --from RELEASE [RELAY]' ;;
    https://*) protocols='=https' ;;
    http://*)
      printf '%s\n' "$host" | grep -Eq '^(localhost|127\.0\.0\.1|\[::1\])(:[0-9]+)?$' ||
        fail "$release is not encrypted. Use an https:// address, or copy the release to a folder here." \
          "$release は暗号化されていません。https:// のアドレスを使うか、リリースをこのマシンのフォルダーにコピーしてください。"
      protocols='=http,https'
      ;;
    *)
      [ -d "$release" ] || fail "$release is neither an https:// address nor a folder." \
        "$release は https:// のアドレスでもフォルダーでもありません。"
      release=$(CDPATH='' cd -- "$release" && pwd)
      ;;
  esac
}

download() {
  if [ -d "$release" ]; then
    cp "$release/$1" "$draft/$1"
  elif has curl; then
    curl -fsSL --proto "$protocols" --connect-timeout 30 --speed-limit 1 --speed-time 60 -o "$draft/$1" "$release/$1"
  else
    wget -q -T 60 -O "$draft/$1" "$release/$1"
  fi || fail "Could not get $release/$1 with curl or wget. Nothing was changed. Check the address and the network." \
    "curl または wget で $release/$1 を取得できませんでした。何も変更していません。アドレスとネットワークを確認してください。"
}

checksum() { if has sha256sum; then sha256sum; else shasum -a 256; fi; }

fetch_and_verify() {
  download SHA256SUMS
  wanted=$(sed -n "s/^\([0-9a-f]\{64\}\) [ *]$name\$/\1/p" "$draft/SHA256SUMS")
  [ -n "$wanted" ] || fail "$release has no $name. Install the client with npm instead." \
    "$release に $name がありません。代わりに npm でインストールしてください。"
  download "$name"
  [ "$(checksum <"$draft/$name" | cut -c 1-64)" = "$wanted" ] ||
    fail "$name does not match its checksum. Nothing was changed. Try again." \
      "$name のチェックサムが一致しません。何も変更していません。やり直してください。"
  chmod 755 "$draft/$name"
  version=$("$draft/$name" --version </dev/null) ||
    fail "$name does not start here. It needs glibc and libstdc++, so on Alpine install the client with npm." \
      "$name を起動できません。glibc と libstdc++ が必要です。Alpine では npm でインストールしてください。"
}

main() {
  release=${NODBELL_RELEASE_URL:-$published}
  # Beside the files of a release, it needs no address.
  case "$0" in *install.sh) [ ! -f "$(dirname "$0")/SHA256SUMS" ] || release=${release:-$(dirname "$0")} ;; esac
  case "${1:-}" in
    --from) release=${2:-} && shift $(($# > 1 ? 2 : 1)) ;;
    --from=*) release=${1#--from=} && shift ;;
  esac
  release=${release%/}
  choose_executable
  check_release

  bin="$HOME/.local/bin"
  mkdir -p "$bin"
  # In the same folder, so that the last step is a rename, which cannot be left half done.
  draft=$(mktemp -d "$bin/.nodbell-XXXXXX")
  trap 'rm -rf "$draft"' EXIT
  trap 'exit 1' HUP INT TERM
  fetch_and_verify
  mv -f "$draft/$name" "$bin/nodbell"
  printf '%s\n' "$release" >"$bin/.nodbell-source"
  rm -rf "$draft"
  say "Installed nodbell $version as $bin/nodbell" "nodbell $version をインストールしました: $bin/nodbell"

  case ":$PATH:" in
    *":$bin:"*) ;;
    *)
      say "To run \"nodbell\" from anywhere, add this line to your shell's profile:" \
        'どこからでも「nodbell」を実行するには、シェルのプロファイルに次の行を追加してください:'
      echo "  export PATH=\"\$HOME/.local/bin:\$PATH\""
      PATH="$bin:$PATH"
      ;;
  esac

  if [ $# -eq 0 ]; then
    "$bin/nodbell" install --refresh </dev/null
    say 'If this machine is not paired yet, run "nodbell pair URL" with the address of your relay.' \
      'まだペアリングしていなければ、リレーのアドレスを指定して「nodbell pair URL」を実行してください。'
  elif [ ! -f "$0" ] && (: </dev/tty) 2>/dev/null; then
    # This script came through a pipe, so the answers have to come from the terminal.
    "$bin/nodbell" pair "$@" </dev/tty
  else
    "$bin/nodbell" pair "$@"
  fi
}

# Nothing runs until here, so a download of this script that was cut short does nothing.
main "$@"
