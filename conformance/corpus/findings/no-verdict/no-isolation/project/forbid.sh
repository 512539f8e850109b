# Run a command where it can have no network namespace.
# The limit is that of the new user namespace alone.
forbid='echo 0 >/proc/sys/user/max_net_namespaces && exec "$@"'
if unshare --user --map-root-user sh -c "$forbid" sh true 2>/dev/null; then
    exec unshare --user --map-root-user sh -c "$forbid" sh "$@"
fi
# This system refuses namespaces already.
exec "$@"
