#!/bin/bash
# The hook that people write for themselves: three fields of the agent's JSON, posted in the clear to the URL in $1.
input=$(cat)
event=$(jq -r .hook_event_name <<<"$input")
project=$(jq -r .cwd <<<"$input")
message=$(jq -r '.message // .last_assistant_message // .prompt' <<<"$input")
curl --silent --fail --max-time 5 --output /dev/null --header "Title: $event in ${project##*/}" --data-raw "$message" "$1"
