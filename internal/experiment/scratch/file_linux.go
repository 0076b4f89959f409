package scratch

import "golang.org/x/sys/unix"

func identify(path string) identity {
	var stat unix.Statx_t
	if unix.Statx(unix.AT_FDCWD, path, unix.AT_SYMLINK_NOFOLLOW, unix.STATX_BTIME|unix.STATX_INO, &stat) != nil || stat.Mask&unix.STATX_BTIME == 0 {
		return identity{}
	}
	return identity{stat.Ino, stat.Btime.Sec*1e9 + int64(stat.Btime.Nsec)}
}
