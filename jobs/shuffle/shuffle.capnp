# Stored in the log while a job runs. The folder's headers say what the fields mean.
@0xb59e0d7a3c618f42;
$import "/capnp/c++.capnp".namespace("sidekey::proto");
using Model = import "/shared/model/model.capnp";

struct Sample { key @0 :Data; weight @1 :UInt64; }
struct RunIndex { marks @0 :Data; blockBytesMax @1 :UInt64; }
struct StreamSummary {
  checksum @0 :UInt64;
  samples @1 :List(Sample);
  leftOut @2 :List(UInt32);
  indexes @3 :List(RunIndex);
}
struct MapSummary { streams @0 :List(StreamSummary); }
struct Share {
  stream @0 :UInt32;
  range @1 :Model.KeyRange;
  sourcePhase @2 :UInt32;
  sources @3 :List(UInt32);
}
struct MapSpan { first @0 :UInt32; count @1 :UInt32; }
struct MergeTask { share @0 :Share; maps @1 :MapSpan; cutsStart @2 :UInt64; cutsBytes @3 :UInt64; }
