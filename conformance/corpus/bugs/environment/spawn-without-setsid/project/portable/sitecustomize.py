import os

spawn = os.posix_spawn


def without_setsid(*args, setsid=False, **options):
    if setsid:
        raise NotImplementedError("posix_spawn: setsid unavailable on this platform")
    return spawn(*args, **options)


os.posix_spawn = without_setsid
with open(os.environ["LOADED"], "w") as file:
    file.write("yes")
