# Stored in the log while a job runs. shuffle.h says what the fields mean.
@0xb59e0d7a3c618f42;
$import "/capnp/c++.capnp".namespace("sidekey::proto");
using Model = import "/shared/model/model.capnp";

struct Sample { key @0 :Data; weight @1 :UInt64; }
struct StreamSummary { checksum @0 :UInt64; samples @1 :List(Sample); leftOut @2 :List(UInt32); }
struct MapSummary { streams @0 :List(StreamSummary); }
struct Share { stream @0 :UInt32; range @1 :Model.KeyRange; }
