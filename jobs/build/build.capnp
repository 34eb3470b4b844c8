# Stored in the log while a job runs. The folder's headers say what the fields mean.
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
struct TableIndexRequest {
  name @0 :Data;
  columns @1 :List(Data);
  sortBy @2 :List(Data);
  shardBy @3 :Data;
  shards @4 :UInt32;
  base @5 :Bool;
  replace @6 :Bool;
  recommended @7 :Bool;
}
struct ScanStream {
  def @0 :Model.IndexDef;
  after @1 :UInt64;
  through @2 :UInt64;
  timeMs @3 :Int64;
  stored @4 :List(Model.DataFile);
  listing @5 :Model.DataFile;
  leftOut @6 :List(UInt32);
}
struct IndexScan {
  rowKey @0 :List(Model.ColumnDef);
  families @1 :List(Model.Family);
  layers @2 :List(Model.Layer);
  streams @3 :List(ScanStream);
  rangeRowsMin @4 :UInt64;
  attached @5 :Model.Attachment;
  standing @6 :List(Model.Segment);
  zoned @7 :List(Model.Index);
}
struct ReduceSummary { checksum @0 :UInt64; }
