package remote

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha1"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"strings"

	"github.com/org/dtplan-action/internal/textfile"
)

const (
	// maxFileSize is the planner's own limit, so a larger file is not worth a request.
	maxFileSize = 4 << 20
	// maxArchive is the most content for which the tarball is fetched.
	maxArchive = 1 << 30
)

// read returns a listed file from the cache, the tarball, or a request of its own.
func (c *commit) read(file string) ([]byte, error) {
	e := c.folders[path.Dir(file)][path.Base(file)]
	if e.size > maxFileSize {
		return nil, fmt.Errorf("%w: the limit is %s", textfile.ErrTooLarge, textfile.Size(maxFileSize))
	}
	key := cacheKey{c.Repo, "blob", e.sha}
	if content, ok := c.Cache.get(key).([]byte); ok {
		return content, nil
	}
	content, err := c.load(e)
	if err != nil {
		return nil, err
	}
	c.Cache.put(key, content, cap(content)+200)
	return content, nil
}

func (c *commit) load(e entry) (content []byte, err error) {
	if c.spool != nil && !c.spool.has(e.sha) && c.worthUnpacking() {
		c.unpacked = true
		if err := c.request(c.unpack); err != nil {
			return nil, err
		}
	}
	if c.spool != nil && c.spool.has(e.sha) {
		if content, err = c.spool.read(e.sha); err != nil {
			c.failure = err
		}
		return content, err
	}
	c.fetched++
	err = c.request(func() error {
		if content, err = c.fetch(e); err != nil || c.spool == nil {
			return err
		}
		return c.spool.add(e.sha, content)
	})
	return content, err
}

// worthUnpacking weighs one more request for one file against the tarball, which has all but is slow in a large repository.
func (c *commit) worthUnpacking() bool {
	const bytesPerRequest = 4 << 20
	return !c.unpacked && c.root.whole && c.root.bytes <= maxArchive && c.fetched >= 3+min(int(c.root.bytes/bytesPerRequest), 100)
}

func (c *commit) fetch(e entry) ([]byte, error) {
	content, err := c.GitHub.Blob(c.ctx, c.Repo, e.sha, maxFileSize)
	if err != nil {
		return nil, fmt.Errorf("fetching blob %.7s: %w", e.sha, err)
	}
	if blobID(content) != e.sha {
		return nil, fmt.Errorf("blob %.7s arrived with other content", e.sha)
	}
	return content, nil
}

// unpack keeps the tarball's files that are just as the tree lists them. Attributes in the commit can hide a file
// from it (export-ignore) or alter one (export-subst, eol), and those are fetched singly.
func (c *commit) unpack() error {
	body, err := c.GitHub.Tarball(c.ctx, c.Repo, c.sha)
	if err != nil {
		return fmt.Errorf("fetching the archive of %.7s: %w", c.sha, err)
	}
	defer body.Close()
	unzipped, err := gzip.NewReader(body)
	if err != nil {
		return fmt.Errorf("reading the archive of %.7s: %w", c.sha, err)
	}
	// Attributes can also inflate the archive, with files from Git LFS.
	bounded := &io.LimitedReader{R: unzipped, N: 2 * maxArchive}
	archive := tar.NewReader(bounded)
	var content bytes.Buffer
	for err == nil {
		var header *tar.Header
		if header, err = archive.Next(); err != nil {
			break
		}
		_, file, _ := strings.Cut(header.Name, "/")
		e := c.folders[path.Dir(file)][path.Base(file)]
		if !e.regular() || header.Size != e.size || e.size > maxFileSize || c.spool.has(e.sha) {
			continue
		}
		content.Reset()
		if _, err = content.ReadFrom(archive); err == nil && blobID(content.Bytes()) == e.sha {
			err = c.spool.add(e.sha, content.Bytes())
		}
	}
	if errors.Is(err, io.EOF) || bounded.N == 0 {
		return nil
	}
	return fmt.Errorf("reading the archive of %.7s: %w", c.sha, err)
}

func blobID(content []byte) string {
	hash := sha1.New()
	fmt.Fprintf(hash, "blob %d\x00", len(content))
	hash.Write(content)
	return fmt.Sprintf("%x", hash.Sum(nil))
}

// spool holds blobs in one scratch file, so that a large repository costs no memory and no name of its reaches the disk.
type spool struct {
	file   *os.File
	linked bool
	end    int64
	places map[string]span
}

type span struct{ at, size int64 }

func (s *spool) has(sha string) bool {
	_, ok := s.places[sha]
	return ok
}

func (s *spool) add(sha string, content []byte) (err error) {
	if s.file == nil {
		if s.file, err = os.CreateTemp("", "dtplan-blobs-"); err != nil {
			return err
		}
		// Where an open file can lose its name, not even a kill leaves source code behind.
		s.linked, s.places = os.Remove(s.file.Name()) != nil, map[string]span{}
	}
	if _, err := s.file.WriteAt(content, s.end); err != nil {
		return err
	}
	s.places[sha] = span{s.end, int64(len(content))}
	s.end += int64(len(content))
	return nil
}

func (s *spool) read(sha string) ([]byte, error) {
	content := make([]byte, s.places[sha].size)
	_, err := s.file.ReadAt(content, s.places[sha].at)
	return content, err
}

func (s *spool) close() error {
	if s.file == nil {
		return nil
	}
	err := s.file.Close()
	if s.linked {
		err = errors.Join(err, os.Remove(s.file.Name()))
	}
	*s = spool{}
	return err
}
