package git

import (
	"bufio"
	"bytes"
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os/exec"
	"path"
	"strconv"
	"strings"
	"sync"

	"github.com/org/dtplan-action/internal/filetree"
	"github.com/org/dtplan-action/internal/textfile"
)

const sizeLimit = 32 << 20

var errTooLarge = fmt.Errorf("%w: the limit is %s", textfile.ErrTooLarge, textfile.Size(sizeLimit))

// Tree returns a commit's regular files, read as they are needed. Links and submodules are left out.
// The tree works until the repository is closed.
func (r *Repo) Tree(ctx context.Context, commit string) (fs.FS, error) {
	objects, err := r.objectReader(ctx)
	if err != nil {
		return nil, err
	}
	root, _, err := objects.read(commit + "^{tree}")
	if err != nil {
		return nil, fmt.Errorf("reading commit %s: %w", commit, err)
	}
	t := &commitTree{objects: objects, idSize: len(root) / 2}
	t.ids.Store(".", root)
	return filetree.New(t.list, t.read), nil
}

type commitTree struct {
	objects *objectReader
	idSize  int
	ids     sync.Map
}

func (t *commitTree) read(name string) ([]byte, error) {
	id, _ := t.ids.Load(name)
	_, content, err := t.objects.read(fmt.Sprint(id))
	return content, err
}

// list reads a tree object: for each entry a mode, a space, a name, a zero byte and a binary id.
func (t *commitTree) list(dir string) ([]filetree.Entry, error) {
	rest, err := t.read(dir)
	var entries []filetree.Entry
	for len(rest) > 0 {
		header, after, _ := bytes.Cut(rest, []byte{0})
		mode, name, found := strings.Cut(string(header), " ")
		if !found || len(after) < t.idSize {
			return nil, errors.New("damaged tree object; run git fsck")
		}
		if isDir := strings.TrimPrefix(mode, "0") == "40000"; isDir || strings.HasPrefix(mode, "100") {
			entries = append(entries, filetree.Entry{Name: name, Dir: isDir})
			if !strings.Contains(name, "/") {
				t.ids.LoadOrStore(path.Join(dir, name), hex.EncodeToString(after[:t.idSize]))
			}
		}
		rest = after[t.idSize:]
	}
	return entries, err
}

// objectReader is a running "git cat-file --batch".
type objectReader struct {
	mu  sync.Mutex
	cmd *exec.Cmd
	in  io.WriteCloser
	out *bufio.Reader
}

func (r *Repo) objectReader(ctx context.Context) (*objectReader, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.objects != nil {
		return r.objects, nil
	}
	// Later trees share the process, so it must outlive this call's context.
	cmd := r.command(context.WithoutCancel(ctx), "cat-file", "--batch")
	in, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	out, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	r.objects = &objectReader{cmd: cmd, in: in, out: bufio.NewReaderSize(out, 64<<10)}
	return r.objects, nil
}

func (o *objectReader) read(name string) (id string, content []byte, err error) {
	if strings.ContainsAny(name, "\r\n") {
		return "", nil, fs.ErrInvalid
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	if _, err := io.WriteString(o.in, name+"\n"); err != nil {
		return "", nil, fmt.Errorf("git cat-file has stopped: %w", err)
	}
	header, err := o.out.ReadString('\n')
	if err != nil {
		return "", nil, fmt.Errorf("git cat-file has stopped: %w", err)
	}
	id, _, _ = strings.Cut(header, " ")
	size, err := strconv.Atoi(strings.TrimSpace(header[strings.LastIndexByte(header, ' ')+1:]))
	if err != nil {
		return "", nil, errors.New("this clone lacks its content")
	}
	if size > sizeLimit {
		_, err = o.out.Discard(size + 1)
		return id, nil, errors.Join(errTooLarge, err)
	}
	content = make([]byte, size+1)
	if _, err := io.ReadFull(o.out, content); err != nil {
		return "", nil, fmt.Errorf("git cat-file has stopped: %w", err)
	}
	return id, content[:size], nil
}

func (o *objectReader) close() error {
	o.mu.Lock()
	defer o.mu.Unlock()
	return errors.Join(o.in.Close(), o.cmd.Wait())
}
