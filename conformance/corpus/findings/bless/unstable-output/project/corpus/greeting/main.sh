pwd | cksum
