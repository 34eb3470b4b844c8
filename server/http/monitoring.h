#pragma once

#include "server/http/exchange.h"

namespace sidekey {

class CoordinatorNode;
class WorkerNode;

// The parts of this process. Either may be null.
struct Nodes {
  CoordinatorNode* coordinator = nullptr;
  const WorkerNode* worker = nullptr;
};

// Answers /healthz, /readyz and /metrics, which need no token, and returns false for other paths.
// It reads what the nodes last said of themselves, and so never waits for them.
bool answer_monitoring(Exchange& exchange, Nodes nodes);

}  // namespace sidekey
