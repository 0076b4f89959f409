package analysis

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// each calls work for 0 to n-1 on all cores. With a stage, it reports its progress.
func (p *planner) each(stage string, n int, work func(i int)) {
	var (
		next    atomic.Int64
		workers sync.WaitGroup
		mu      sync.Mutex
		done    int
		crash   any
	)
	for range min(runtime.GOMAXPROCS(0), n) {
		workers.Go(func() {
			// Only the caller's goroutine has somebody above it to report a panic.
			defer func() {
				if cause := recover(); cause != nil {
					mu.Lock()
					defer mu.Unlock()
					crash = cause
				}
			}()
			for i := int(next.Add(1)) - 1; i < n && p.ctx.Err() == nil; i = int(next.Add(1)) - 1 {
				work(i)
				mu.Lock()
				done++
				p.progress(stage, done, n)
				mu.Unlock()
			}
		})
	}
	workers.Wait()
	if crash != nil {
		panic(crash)
	}
}

func (p *planner) progress(stage string, done, total int) {
	if stage != "" && p.Progress != nil {
		p.Progress(stage, done, total)
	}
}
