// The table that the cluster tests index.
#pragma once

#include "cli/drill/workload.h"
#include "test/cluster/test_cluster.h"

namespace sidekey::test {

// In a new cluster, after load_orders().
constexpr JobId build_job = 2;

// With the checksum of an undisturbed, embedded build.
const Workload& orders();

void load_orders(const Cli& cli);

Words full_speed_build();
// Its first map tasks commit after a second or two, and the last several seconds later.
Words slow_build();
// It commits no map task in the time of a test.
Words crawling_build();

// Waits until map tasks of build_job have committed and others run.
JobStatus wait_until_mid_map(TestCluster& cluster);

// Checks that the index has the embedded build's checksum, and that its files match the table.
void check_index(const Cli& cli);

}  // namespace sidekey::test
