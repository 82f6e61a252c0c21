// Asks Longtail for a user's list, prints it, and reports a click on its first item.
//
//   npm ci && node main.js USER

import { randomUUID } from "node:crypto";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import grpc from "@grpc/grpc-js";
import protoLoader from "@grpc/proto-loader";

const protos = protoLoader.loadSync("longtail/v1/recommender.proto", {
  includeDirs: [fileURLToPath(new URL("../../../proto", import.meta.url))],
  defaults: true,
});
const { Recommender } = grpc.loadPackageDefinition(protos).longtail.v1;

const server = process.env.LONGTAIL_SERVER || "127.0.0.1:50051";
// For a server with TLS, give grpc.credentials.createSsl() instead.
const recommender = new Recommender(server, grpc.credentials.createInsecure());
const metadata = new grpc.Metadata();
if (process.env.LONGTAIL_API_KEY) {
  metadata.set("authorization", `Bearer ${process.env.LONGTAIL_API_KEY}`);
}

function call(method, request) {
  const options = { deadline: Date.now() + 10_000 };
  return promisify(recommender[method]).call(recommender, request, metadata, options);
}

try {
  const userId = process.argv[2];
  if (!userId) throw new Error("usage: node main.js USER");

  const { items, recommendationId } = await call("recommend", { userId, count: 5 });
  if (items.length === 0) {
    throw new Error(`${server} has nothing to recommend; import some events first`);
  }
  for (const item of items) console.log(item.itemId);

  const click = {
    eventId: randomUUID(), // With an id, the event is safe to send again.
    userId,
    itemId: items[0].itemId,
    behavior: "click",
    recommendationId,
  };
  const { rejected } = await call("feedback", { events: [click] });
  if (rejected.length > 0) throw new Error(`the click was rejected: ${rejected[0].reason}`);
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
} finally {
  recommender.close();
}
