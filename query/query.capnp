# Sent between processes. query.h and reads.h say what the fields mean.
@0xf26b83d5a90c4e17;
$import "/capnp/c++.capnp".namespace("sidekey::proto");
using Model = import "/shared/model/model.capnp";

struct QueryCursor { range @0 :Model.KeyRange; firstRow @1 :Data; }
struct QueryRequest {
  where @0 :Data;
  columns @1 :List(Data);
  noIndex @2 :Bool;
  useIndex @3 :Data;
  countStripes @4 :Bool;
  rowsMax @5 :UInt64;
  cursor @6 :QueryCursor;
}
struct QueryPage {
  result @0 :Model.Schema;
  indexes @1 :List(Data);
  stripesTotal @2 :UInt64;
  rows @3 :Data;
  remaining @4 :List(QueryCursor);
  rowsRead @5 :UInt64;
  stripesRead @6 :UInt64;
}
struct FileRequest { name @0 :Data; offset @1 :UInt64; }
