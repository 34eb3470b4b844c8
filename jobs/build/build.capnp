# Stored in the log while a job runs. build.h and index_scan.h say what the fields mean.
@0xa47c91e05d2b36f8;
$import "/capnp/c++.capnp".namespace("sidekey::proto");
using Model = import "/shared/model/model.capnp";

struct IndexSpecs {
  indexes @0 :Data;
  covered @1 :Data;
  coveredFamilies @2 :Data;
  coveredAll @3 :Data;
  splitKeys @4 :Data;
}
struct BuildRequest { specs @0 :IndexSpecs; defineOnly @1 :Bool; }
struct IndexScan {
  rowKey @0 :List(Model.ColumnDef);
  version @1 :UInt64;
  layers @2 :List(Model.Layer);
  indexes @3 :List(Model.Index);
}
struct TableSplit { count @0 :UInt32; ranges @1 :List(Model.KeyRange); }
struct ReduceSummary { checksum @0 :UInt64; }
