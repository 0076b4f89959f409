// Package goprobe calls a function and logs what comes of it. It is compiled into the user's module, at that module's
// language version, so it has no generics and imports only the standard library.
package goprobe

import (
	"encoding/json"
	"fmt"
	"net/http/httptest"
	"os"
	"reflect"
	"regexp"
	"runtime"
	"sort"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"
)

// Tree is a value without its type.
type Tree struct {
	Zero bool `json:",omitempty"`
	// Text is a scalar, or the content of a byte slice.
	Text []byte `json:",omitempty"`
	// Items holds elements, fields, keys and values in turn, or what a pointer or an interface holds.
	Items []Tree `json:",omitempty"`
}

// Call returns a function's results, and apart from them its error.
type Call func() ([]interface{}, error)

type line map[string]interface{}

type result struct {
	Tree   Tree
	Text   string
	Varies bool
}

const (
	mostMemory = 1 << 30
	mostParts  = 20000
)

type tooLarge struct{}

var address = regexp.MustCompile(`0x[0-9a-f]{6}`)

// Run makes each call several times, since one more is often too few to see the order of a map.
func Run(calls []Call) {
	const repeats = 20
	go watchMemory()
	first, _ := strconv.Atoi(os.Getenv("DTPLAN_FROM"))
	for i := first; i < len(calls); i++ {
		log(line{"Case": i})
		began := time.Now()
		outcome, results := attempt(calls[i])
		// The quickest call says what a repeat costs, so that a pause of the machine is not taken for a slow function.
		quickest := time.Since(began)
		for n := time.Duration(0); n < repeats && results != nil && n*quickest < 100*time.Millisecond && time.Since(began) < time.Second; n++ {
			start := time.Now()
			if _, again := attempt(calls[i]); !agree(results, again) {
				outcome, results = line{"Outcome": "unrecorded", "Message": "the result differs from call to call"}, nil
			}
			if took := time.Since(start); took < quickest {
				quickest = took
			}
		}
		outcome["Case"], outcome["Results"] = i, results
		log(outcome)
	}
}

// agree compares two calls' results, and marks any text that differs, as one with an address in it does.
func agree(results, again []result) bool {
	for i := range results {
		if len(again) != len(results) || !reflect.DeepEqual(results[i].Tree, again[i].Tree) {
			return false
		}
		results[i].Varies = results[i].Varies || results[i].Text != again[i].Text
	}
	return true
}

// Serve logs the response that a handler gives.
func Serve(serve func() *httptest.ResponseRecorder) {
	log(line{"Case": 0})
	var response line
	outcome, _ := attempt(func() ([]interface{}, error) {
		got := serve()
		header := got.Result().Header
		response = line{"Status": got.Code, "Type": header.Get("Content-Type"), "Location": header.Get("Location"), "Body": got.Body.String()}
		return nil, nil
	})
	outcome["Response"] = response
	log(outcome)
}

func attempt(call Call) (outcome line, results []result) {
	defer func() {
		if cause := recover(); cause == (tooLarge{}) {
			outcome, results = line{"Outcome": "unrecorded", "Message": "the result is too large to record"}, nil
		} else if outcome == nil {
			outcome, results = line{"Outcome": "panicked", "Message": fmt.Sprint(cause), "Place": origin()}, nil
		}
	}()
	values, err := call()
	if err != nil {
		return line{"Outcome": "rejected", "Message": fmt.Sprintf("%.300s", err)}, nil
	}
	for _, v := range values {
		left := mostParts
		t := tree(reflect.ValueOf(v), &left)
		text := fmt.Sprintf("%+v", v)
		// JSON cannot carry invalid UTF-8.
		results = append(results, result{t, text, !utf8.ValidString(text) || address.MatchString(text)})
	}
	return line{"Outcome": "returned"}, results
}

// origin is the innermost frame of a panic that lies in the user's module.
func origin() string {
	callers := make([]uintptr, 64)
	frames := runtime.CallersFrames(callers[:runtime.Callers(3, callers)])
	for more := true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		ours := strings.HasSuffix(frame.File, "_test.go") || strings.HasSuffix(frame.File, "/goprobe.go")
		if !ours && strings.HasPrefix(frame.File, os.Getenv("DTPLAN_ROOT")) {
			return frame.File + ":" + strconv.Itoa(frame.Line)
		}
	}
	return ""
}

// tree spends one of left on each part, which also ends a cycle.
func tree(v reflect.Value, left *int) Tree {
	if !v.IsValid() || v.IsZero() {
		return Tree{Zero: true}
	}
	var t Tree
	add := func(part reflect.Value) { t.Items = append(t.Items, tree(part, left)) }
	if kind := v.Kind(); kind == reflect.String || kind == reflect.Slice {
		*left -= v.Len()
	}
	if *left--; *left < 0 {
		panic(tooLarge{})
	}
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface:
		add(v.Elem())
	case reflect.Struct:
		for i := 0; i < v.NumField(); i++ {
			add(v.Field(i))
		}
	case reflect.Slice, reflect.Array:
		if v.Kind() == reflect.Slice && v.Type().Elem().Kind() == reflect.Uint8 {
			return Tree{Text: append([]byte{}, v.Bytes()...)}
		}
		for i := 0; i < v.Len(); i++ {
			add(v.Index(i))
		}
	case reflect.Map:
		keys := v.MapKeys()
		sort.Slice(keys, func(a, b int) bool { return fmt.Sprint(keys[a]) < fmt.Sprint(keys[b]) })
		for _, key := range keys {
			add(key)
			add(v.MapIndex(key))
		}
	default:
		t.Text = []byte(scalar(v))
	}
	return t
}

// scalar goes round any String method.
func scalar(v reflect.Value) string {
	switch {
	case v.CanInt():
		return strconv.FormatInt(v.Int(), 10)
	case v.CanUint():
		return strconv.FormatUint(v.Uint(), 10)
	case v.CanFloat():
		return strconv.FormatFloat(v.Float(), 'g', -1, v.Type().Bits())
	case v.Kind() == reflect.Bool:
		return strconv.FormatBool(v.Bool())
	}
	return v.String()
}

// watchMemory ends a call that a huge argument has set filling the machine.
func watchMemory() {
	var stats runtime.MemStats
	for range time.Tick(50 * time.Millisecond) {
		if runtime.ReadMemStats(&stats); stats.HeapAlloc > mostMemory {
			// A call that only reserved the memory has ended by now, and is not to be blamed on the next.
			runtime.GC()
			if runtime.ReadMemStats(&stats); stats.HeapAlloc > mostMemory {
				panic("uses more than 1 GiB of memory")
			}
		}
	}
}

func log(entry line) {
	file, err := os.OpenFile(os.Getenv("DTPLAN_RESULTS"), os.O_APPEND|os.O_WRONLY, 0)
	if err == nil {
		defer file.Close()
		err = json.NewEncoder(file).Encode(entry)
	}
	if err != nil {
		panic(err)
	}
}
