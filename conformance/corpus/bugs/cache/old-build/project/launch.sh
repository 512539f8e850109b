. "${0%/*}/built.sh"
