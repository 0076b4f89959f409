//go:build cgo

package syntax

/*
#include <stdbool.h>
#include <stdint.h>
#include <stddef.h>

// As in tree-sitter's api.h, which its Go binding compiles but does not export.
typedef struct { uint32_t context[4]; const void *id, *tree; } TSNode;
typedef struct { const void *tree, *id; uint32_t context[3]; } TSTreeCursor;
uint32_t ts_node_start_byte(TSNode), ts_node_end_byte(TSNode), ts_node_descendant_count(TSNode);
uint16_t ts_node_symbol(TSNode), ts_tree_cursor_current_field_id(const TSTreeCursor *);
TSTreeCursor ts_tree_cursor_new(TSNode);
TSNode ts_tree_cursor_current_node(const TSTreeCursor *);
bool ts_tree_cursor_goto_first_child(TSTreeCursor *), ts_tree_cursor_goto_next_sibling(TSTreeCursor *), ts_tree_cursor_goto_parent(TSTreeCursor *);
void ts_tree_cursor_delete(TSTreeCursor *);

typedef struct { uint32_t start, end, depth; uint16_t symbol, field; } flat;

static uint32_t flatten(TSNode root, flat *nodes, uint32_t room) {
	TSTreeCursor cursor = ts_tree_cursor_new(root);
	uint32_t count = 0, depth = 0;
	do {
		TSNode node = ts_tree_cursor_current_node(&cursor);
		nodes[count++] = (flat){ts_node_start_byte(node), ts_node_end_byte(node), depth, ts_node_symbol(node), ts_tree_cursor_current_field_id(&cursor)};
		if (ts_tree_cursor_goto_first_child(&cursor)) {
			depth++;
			continue;
		}
		while (depth > 0 && !ts_tree_cursor_goto_next_sibling(&cursor)) {
			ts_tree_cursor_goto_parent(&cursor);
			depth--;
		}
	} while (depth > 0 && count < room);
	ts_tree_cursor_delete(&cursor);
	return count;
}
*/
import "C"

import (
	"runtime"
	"unsafe"

	sitter "github.com/smacker/go-tree-sitter"
)

type flatNode = C.flat

// flatten lists a tree's nodes, parents first, in one call into C. Through the binding's cursor that takes seven calls
// for each node, and twice as long as parsing.
func flatten(root *sitter.Node) []flatNode {
	defer runtime.KeepAlive(root)
	node := *(*C.TSNode)(unsafe.Pointer(root)) // A sitter.Node starts with its TSNode.
	nodes := make([]flatNode, C.ts_node_descendant_count(node))
	return nodes[:C.flatten(node, &nodes[0], C.uint32_t(len(nodes)))]
}
