package rule

import (
	"github.com/org/dtplan-action/analysis/internal/effect"
)

var renameWithoutSync = rule{name: "rename-without-sync", inspect: func(in *effect.Summary) []hazard {
	var found []hazard
	for _, rename := range in.Of(effect.Rename) {
		write := in.First(func(e *effect.Effect) bool {
			return (e.Does(effect.Write) || e.Is(effect.Encode) && e.Dropped) && e.Precedes(rename)
		})
		synced := in.First(func(e *effect.Effect) bool {
			return e.Index < rename.Index && (e.Does(effect.Sync) || e.IsCall() && named(syncWords, e.Name) && !e.Is(effect.Flush) && e != write)
		})
		if write != nil && synced == nil && len(rename.Args()) > 0 {
			found = append(found, hazard{
				key: "rename", weight: 76, places: at(rename, write), subjects: []string{rename.Spelling()},
				title:  say("A crash can leave an empty file where %s put the new one", in),
				detail: say("It %s and then %s with no sync in between. The rename can reach the disk before the data, and the old content is gone by then.", action(write), action(rename)),
				trial:  say("drop unsynced writes right after %s returns; the file must hold the old content or the new", in),
			})
		}
	}
	return found
}}
