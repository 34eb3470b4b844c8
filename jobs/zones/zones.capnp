# Sent in requests. zones.h says what the fields mean.
@0xac5f30e9b7d1642b;
$import "/capnp/c++.capnp".namespace("sidekey::proto");
using Model = import "/shared/model/model.capnp";

struct PartitionFilter { column @0 :Data; values @1 :List(Data); }
struct CreateZoneIndex {
  name @0 :Data;
  kind @1 :Model.IndexKind;
  column @2 :Data;
  properties @3 :List(Model.Entry(Data));
  partitions @4 :PartitionFilter;
  ifNotExists @5 :Bool;
  user @6 :Data;
}
struct DropPartitions { name @0 :Data; partitions @1 :PartitionFilter; }
struct ZoneRequest { union { create @0 :CreateZoneIndex; drop @1 :DropPartitions; } }
