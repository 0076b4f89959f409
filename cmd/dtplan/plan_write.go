package main

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/org/dtplan-action/internal/render"
	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/textfile"
)

// saver writes inside the work tree only, whatever links a checked-out branch has put there.
type saver struct {
	root *os.Root
	log  io.Writer
}

// save writes the document, its JSON and the skeletons. The JSON of the last run says what that run wrote,
// so any file that differs from it has been edited and is kept.
func (p *planner) save(plan *report.Plan) error {
	dir := "."
	if p.repo != nil {
		dir = p.repo.Root
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	s := saver{root, p.stderr}
	jsonPath := strings.TrimSuffix(plan.Path, ".md") + ".json"
	var earlier report.Plan
	var earlierJSON, earlierDocument []byte
	if text, err := root.ReadFile(jsonPath); err == nil && json.Unmarshal(textfile.Decode(text), &earlier) == nil {
		earlierDocument = []byte(render.PlanDocument(&earlier, render.Links{}))
		if earlierJSON, err = report.Marshal(&earlier); err != nil {
			return err
		}
	}
	encoded, err := report.Marshal(plan)
	if err != nil {
		return err
	}
	document := []byte(render.PlanDocument(plan, render.Links{}))
	// The two describe one plan, so neither is replaced without the other.
	if s.edited(plan.Path, document, earlierDocument) || s.edited(jsonPath, encoded, earlierJSON) {
		fmt.Fprintf(s.log, "kept %s and its JSON: edited since they were written; delete both to write them anew\n", plan.Path)
	} else if err := errors.Join(s.write(plan.Path, document), s.write(jsonPath, encoded)); err != nil {
		return err
	}
	for _, scenario := range plan.Scenarios {
		if err := s.skeleton(scenario, earlier.Scenarios); err != nil {
			return err
		}
	}
	return nil
}

func (s saver) skeleton(scenario report.Scenario, earlier []report.Scenario) error {
	if scenario.Skeleton == "" {
		return nil
	}
	var written []byte
	if at := slices.IndexFunc(earlier, func(e report.Scenario) bool { return e.TargetFile == scenario.TargetFile }); at >= 0 {
		written = []byte(earlier[at].Skeleton)
	}
	if s.edited(scenario.TargetFile, []byte(scenario.Skeleton), written) {
		fmt.Fprintf(s.log, "kept %s: edited since it was written; delete it to write it anew\n", scenario.TargetFile)
		return nil
	}
	if err := s.write(scenario.TargetFile, []byte(scenario.Skeleton)); err != nil {
		return err
	}
	if len(scenario.Holes) > 0 {
		fmt.Fprintln(s.log, "  It skips until you have filled in each TODO and removed the skip.")
	}
	fmt.Fprintln(s.log, "  Run it with:", render.LogText(scenario.Run))
	return nil
}

// edited reports whether a file is there with other text than dtplan gave it, now or before.
func (s saver) edited(file string, now, before []byte) bool {
	text, err := s.root.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) {
		return false
	}
	text = textfile.Decode(text)
	return err != nil || !bytes.Equal(text, now) && (before == nil || !bytes.Equal(text, before))
}

func (s saver) write(file string, content []byte) error {
	if text, err := s.root.ReadFile(file); err == nil && bytes.Equal(textfile.Decode(text), content) {
		fmt.Fprintln(s.log, "unchanged", file)
		return nil
	}
	// A file cut short by a full disk would pass for an edited one.
	draft := file + "." + rand.Text() + ".tmp"
	err := s.root.MkdirAll(path.Dir(file), 0o777)
	if err == nil {
		err = s.root.WriteFile(draft, content, 0o666)
	}
	if err == nil {
		err = s.root.Rename(draft, file)
	}
	if err != nil {
		_ = s.root.Remove(draft)
		return fmt.Errorf("writing %s: %w", file, err)
	}
	fmt.Fprintln(s.log, "wrote", file)
	return nil
}
