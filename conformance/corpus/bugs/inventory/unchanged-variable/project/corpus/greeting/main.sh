echo "${1-hello}"
