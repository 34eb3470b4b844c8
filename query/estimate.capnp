# Sent between processes. estimate.h says what the fields mean.
@0x9d27c6e1b4a85f03;
$import "/capnp/c++.capnp".namespace("sidekey::proto");
using Model = import "/shared/model/model.capnp";

struct EstimateRequest { indexes @0 :List(Model.IndexDef); }
struct IndexEstimate {
  entries @0 :UInt64;
  rawBytes @1 :UInt64;
  bytes @2 :UInt64;
  scratchBytes @3 :UInt64;
  commonestEntries @4 :UInt64;
  quantiles @5 :List(Data);
}
struct Estimates { indexes @0 :List(IndexEstimate); }
