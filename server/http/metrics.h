// Prometheus's text format. Anyone who reaches the port can read it, so it names no table.
#pragma once

#include <string>

namespace sidekey {

struct CoordinatorVitals;
struct WorkerVitals;

std::string process_metrics();
std::string coordinator_metrics(const CoordinatorVitals& vitals);
std::string worker_metrics(const WorkerVitals& vitals);

}  // namespace sidekey
