package reader

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Store keeps answers between runs. A key is 64 hexadecimal digits.
type Store interface {
	// LoadAnswer returns nil for a key that holds nothing.
	LoadAnswer(ctx context.Context, key string) ([]byte, error)
	SaveAnswer(ctx context.Context, key string, value []byte) error
}

func key(parts ...string) string {
	return fmt.Sprintf("%x", sha256.Sum256([]byte(strings.Join(parts, "\x00"))))
}

// load returns an empty record for an empty key, or where there is none to be had.
func (r Reader) load(ctx context.Context, key string) (saved record) {
	if key == "" {
		return saved
	}
	value, err := r.Store.LoadAnswer(ctx, key)
	if err == nil && value != nil {
		err = json.Unmarshal(value, &saved)
	}
	if err != nil {
		r.Warn(fmt.Errorf("reading a saved answer: %w", err))
		return record{}
	}
	return saved
}

func (r Reader) save(ctx context.Context, key string, saved record) {
	if key == "" {
		return
	}
	value, err := json.Marshal(saved)
	if err == nil {
		err = r.Store.SaveAnswer(ctx, key, value)
	}
	if err != nil {
		r.Warn(fmt.Errorf("saving the answer, so the same brief would be paid for again: %w", err))
	}
}

// Folder is a Store with a file for each key. Answers quote source code, so only their owner may read them.
type Folder string

// LoadAnswer reads a key's file.
func (f Folder) LoadAnswer(_ context.Context, key string) ([]byte, error) {
	value, err := os.ReadFile(filepath.Join(string(f), key+".json"))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return value, err
}

// SaveAnswer replaces a key's file in one step, since another run may be reading it.
func (f Folder) SaveAnswer(_ context.Context, key string, value []byte) error {
	if err := os.MkdirAll(string(f), 0o700); err != nil {
		return err
	}
	draft, err := os.CreateTemp(string(f), "draft-")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	_, err = draft.Write(value)
	if err := errors.Join(err, draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), filepath.Join(string(f), key+".json"))
}
