// Asks Longtail for a user's list, prints it, and reports a click on its first item.
//
//	go generate && go run . USER
package main

//go:generate buf generate

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"log"
	"os"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/metadata"

	longtail "longtail-example/gen/longtail/v1"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: go run . USER")
	}
	if err := recommendAndClick(os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

func recommendAndClick(user string) error {
	server := cmp.Or(os.Getenv("LONGTAIL_SERVER"), "127.0.0.1:50051")
	// For a server with TLS, give credentials.NewTLS instead.
	connection, err := grpc.NewClient(server, grpc.WithTransportCredentials(insecure.NewCredentials()))
	if err != nil {
		return err
	}
	defer connection.Close()
	recommender := longtail.NewRecommenderClient(connection)

	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	if key := os.Getenv("LONGTAIL_API_KEY"); key != "" {
		ctx = metadata.AppendToOutgoingContext(ctx, "authorization", "Bearer "+key)
	}

	list, err := recommender.Recommend(ctx, &longtail.RecommendRequest{UserId: user, Count: 5})
	if err != nil {
		return err
	}
	if len(list.Items) == 0 {
		return fmt.Errorf("%s has nothing to recommend; import some events first", server)
	}
	for _, item := range list.Items {
		fmt.Println(item.ItemId)
	}

	answer, err := recommender.Feedback(ctx, &longtail.FeedbackRequest{Events: []*longtail.Event{{
		EventId:          rand.Text(), // With an id, the event is safe to send again.
		UserId:           user,
		ItemId:           list.Items[0].ItemId,
		Behavior:         "click",
		RecommendationId: list.RecommendationId,
	}}})
	if err != nil {
		return err
	}
	if len(answer.Rejected) > 0 {
		return fmt.Errorf("the click was rejected: %s", answer.Rejected[0].Reason)
	}
	return nil
}
