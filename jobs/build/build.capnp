# Stored in the log while a job runs. The folder's headers say what the fields mean.
@0xa47c91e05d2b36f8;
$import "/capnp/c++.capnp".namespace("sidekey::proto");
using Model = import "/shared/model/model.capnp";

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
