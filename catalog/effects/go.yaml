# The effects of Go's standard library. internal/catalog/effect.go describes the format.
- languages: [go]
  effects:
    lock: ["*.Lock"]
    read-lock: ["*.RLock"]
    unlock: ["*.Unlock", "*.RUnlock"]
    try-lock: ["*.TryLock", "*.TryRLock"]
    wait: [sync.WaitGroup.Wait, "*.Wait"]
    condition-wait: [sync.Cond.Wait]
    signal: [sync.Cond.Signal, sync.Cond.Broadcast, sync.WaitGroup.Done, "*.Broadcast", close]
    spawn: [sync.WaitGroup.Go, time.AfterFunc, context.AfterFunc, "*.Go", "*.AfterFunc"]
    sleep: [time.Sleep, "*.Sleep"]
    clock: [time.Now, time.Since, time.Until]
    timer: [time.After, time.NewTimer, time.Tick]
    random: ["math/rand.*", "math/rand/v2.*", "crypto/rand.*", "github.com/google/uuid.New*"]
    write:
      - os.WriteFile
      - io/ioutil.WriteFile
      - os.File.Write*
      - os.File.Truncate
      - os.Truncate
    flush: ["*.Flush"]
    sync: ["*.Sync", "*.SyncData", "*.Fsync", "*.Fdatasync", syscall.Fsync, syscall.Fdatasync]
    rename: [os.Rename, "*.Rename"]
    remove: [os.Remove, os.RemoveAll]
    begin: ["*.Begin", "*.BeginTx"]
    commit: ["*.Commit"]
    rollback: ["*.Rollback"]
    query:
      - database/sql.DB.Exec*
      - database/sql.DB.Query*
      - database/sql.Tx.Exec*
      - database/sql.Tx.Query*
      - database/sql.Conn.Exec*
      - database/sql.Conn.Query*
      - "*.ExecContext"
      - "*.QueryContext"
      - "*.QueryRow"
      - "*.QueryRowContext"
    ack: ["*.Ack", "*.AckSync", "*.Acknowledge"]
    publish: ["*.Publish"]
    remote:
      - net/http.Get
      - net/http.Head
      - net/http.Client.Get
      - net/http.Client.Head
      - net/http.Client.Do
      - net/http.DefaultClient.Do
      - net/http.DefaultClient.Get
      - net/rpc.Client.Call
      - net.Conn.Read
      - net.Conn.Write
      - net.Lookup*
      - "*.RoundTrip"
    remote-write:
      - net/http.Post
      - net/http.PostForm
      - net/http.Client.Post
      - net/http.Client.PostForm
      - net/http.DefaultClient.Post
      - net/smtp.SendMail
    request: [net/http.NewRequest, net/http.NewRequestWithContext]
    connect: ["net.Dial*", "net.Dialer.Dial*", "crypto/tls.Dial*"]
    acquire:
      - os.Open
      - os.OpenFile
      - os.Create
      - os.CreateTemp
      - io/ioutil.TempFile
      - net.Listen
      - net.ListenPacket
      - database/sql.Open
      - database/sql.DB.Conn
      - time.NewTicker
      - "*.Acquire"
    release: ["*.Close", "*.Release", "*.Stop", "*.Shutdown", "*.Unsubscribe"]
    sort: [sort.Sort, sort.Stable, sort.Slice, sort.SliceStable, sort.Strings, sort.Ints, sort.Float64s, "slices.Sort*", "golang.org/x/exp/slices.Sort*"]
    mutate: [delete, clear, copy, container/heap.Push, container/heap.Pop, container/heap.Remove, container/heap.Fix, container/heap.Init, slices.Reverse]
    atomic-load: ["sync/atomic.Load*", "*.Load"]
    atomic-store: ["sync/atomic.Store*", "sync/atomic.Add*", "sync/atomic.Swap*", "sync/atomic.CompareAndSwap*", "sync/atomic.*.Add", "*.Store", "*.CompareAndSwap"]
    encode: [encoding/json.Marshal*, encoding/json.Encoder.Encode, encoding/gob.Encoder.Encode, encoding/xml.Marshal, encoding/binary.Write]
    decode: [encoding/json.Unmarshal, encoding/json.Decoder.Decode, encoding/gob.Decoder.Decode, encoding/xml.Unmarshal, encoding/binary.Read]
    log: ["log.*", "log/slog.*", "fmt.Print*", print, println]
    pure: ["errors.*", "fmt.Sprint*", fmt.Errorf, "strings.*", "bytes.*", "strconv.*", "math.*", "path.*", "path/filepath.Join", len, cap, append, min, max, string]
