package remote

import (
	"math"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/org/dtplan-action/internal/github"
)

// Cache keeps the trees and files used last, in memory. It is safe for concurrent use, and a nil one keeps nothing.
type Cache struct {
	mu          sync.Mutex
	items       *simplelru.LRU[cacheKey, cached]
	used, limit int
}

// cacheKey names the repository, so that knowing an id never reads from another one.
type cacheKey struct {
	repo      github.Repo
	kind, sha string
}

type cached struct {
	value  any
	weight int
}

// NewCache returns a cache of about that many bytes.
func NewCache(limit int) *Cache {
	c := &Cache{limit: limit}
	// Only a size below one is an error.
	c.items, _ = simplelru.NewLRU(math.MaxInt, func(_ cacheKey, gone cached) { c.used -= gone.weight })
	return c
}

// Clear empties the cache.
func (c *Cache) Clear() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.items.Purge()
}

func (c *Cache) get(key cacheKey) any {
	if c == nil {
		return nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	item, _ := c.items.Get(key)
	return item.value
}

func (c *Cache) put(key cacheKey, value any, weight int) {
	if c == nil || weight > c.limit/2 {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.items.Remove(key)
	c.items.Add(key, cached{value, weight})
	for c.used += weight; c.used > c.limit; {
		c.items.RemoveOldest()
	}
}
