package specmsg_test

import (
	"fmt"

	"github.com/hearsay-sim/hearsay/protocol/specmsg"
)

func Example() {
	// The sender appends, commits, and serves under the new root.
	var ledger specmsg.Ledger
	var server specmsg.Server
	stream := specmsg.ChannelID(2001, 0, 0)
	ledger.Append(stream, specmsg.LeafVersion, []byte("hello"))
	ledger.Append(stream, specmsg.LeafVersion, []byte("world"))
	snapshot := ledger.Commit()
	server.Retain(snapshot)

	// The receiver trusts that root, and nothing that the server says.
	request := &specmsg.MessagesRequest{Stream: stream, Under: snapshot.Root(), MaxBytes: 5}
	response, _ := server.Serve(request)
	proven, err := specmsg.VerifyExchange(request, response)
	page := response.(*specmsg.MessagesResponse)
	fmt.Printf("%s, of %d: %v\n", page.Payloads, proven.Length, err)

	page.Payloads = [][]byte{[]byte("jello")}
	_, err = specmsg.VerifyExchange(request, page)
	fmt.Println(err)
	// Output:
	// [hello], of 2: <nil>
	// RootMismatch
}
