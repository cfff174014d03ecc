package disk

import (
	"context"
	"io"
	"os"
	"time"

	"github.com/gofrs/flock"
)

func newLock(path string) *flock.Flock {
	return flock.New(path, flock.SetFlag(os.O_CREATE|os.O_RDWR), flock.SetPermissions(FileMode))
}

// Lock waits for a lock until the context ends. The system releases it when the
// process ends, however it ends, so it also says whether its holder lives.
func Lock(ctx context.Context, path string) (io.Closer, error) {
	held := newLock(path)
	_, err := held.TryLockContext(ctx, 20*time.Millisecond)
	return held, Explain(err)
}

// IsLocked reports whether some process holds the lock. It writes nothing.
func IsLocked(path string) bool {
	probe := flock.New(path, flock.SetFlag(os.O_RDONLY))
	defer probe.Close()
	free, err := probe.TryRLock()
	return err == nil && !free
}
