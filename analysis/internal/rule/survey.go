package rule

import (
	"context"
	"path"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/org/dtplan-action/analysis/internal/effect"
	"github.com/org/dtplan-action/analysis/internal/source"
	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/syntax"
)

// Survey applies the rules that need no earlier version to every function in the Paths of Head.
// It works folder by folder, and follows no call out of one.
func Survey(ctx context.Context, input Input) (Result, error) {
	var folders [][]string
	position := map[string]int{}
	for _, file := range slices.Sorted(slices.Values(input.Paths)) {
		if syntax.LanguageOf(file) == "" || source.KindOf(file) != source.Product {
			continue
		}
		dir := path.Dir(file)
		if _, ok := position[dir]; !ok {
			position[dir], folders = len(folders), append(folders, nil)
		}
		folders[position[dir]] = append(folders[position[dir]], file)
	}
	parts := make([]Result, len(folders))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	var progress sync.Mutex
	done := 0
	for i, files := range folders {
		group.Go(func() error {
			parts[i] = surveyFolder(input, files)
			progress.Lock()
			defer progress.Unlock()
			if done++; input.Progress != nil {
				input.Progress(done, len(folders))
			}
			return ctx.Err()
		})
	}
	if err := group.Wait(); err != nil {
		return Result{}, err
	}
	var result Result
	for _, part := range parts {
		result.Findings = append(result.Findings, part.Findings...)
		result.Functions = append(result.Functions, part.Functions...)
		result.Summaries = append(result.Summaries, part.Summaries...)
		result.Skipped = append(result.Skipped, part.Skipped...)
	}
	return result, nil
}

func surveyFolder(input Input, files []string) Result {
	var result Result
	program := effect.NewProgram(input.Head, input.Effects)
	program.Local = true
	for _, name := range files {
		file, err := input.Head.File(name)
		if err != nil {
			result.Skipped = append(result.Skipped, report.Skipped{File: name, Reason: strings.TrimPrefix(err.Error(), name+": ")})
			continue
		}
		for _, f := range file.Funcs {
			if file.Generated || f.Test || !f.HasBody() {
				continue
			}
			result.Functions, result.Summaries = append(result.Functions, f), append(result.Summaries, program.Of(f))
			for _, r := range rules {
				if r.Inspect == nil {
					continue
				}
				for _, item := range r.inspect(program.Of(f)) {
					if item.Value.Confirmed() {
						result.Findings = append(result.Findings, r.finding(item.Value))
					}
				}
			}
		}
	}
	return result
}
