# Sent between processes. query.h and reads.h say what the fields mean.
@0xf26b83d5a90c4e17;
$import "/capnp/c++.capnp".namespace("sidekey::proto");
using Model = import "/shared/model/model.capnp";
using Attached = import "/shared/attached/attached.capnp";

enum Comparison { equal @0; unequal @1; less @2; atMost @3; greater @4; atLeast @5; }
enum ResultShape { rows @0; count @1; cells @2; }
struct RowBound { comparison @0 :Comparison; key @1 :Data; prefix @2 :Bool; }
struct Literal { text @0 :Data; kind @1 :Model.TypeKind; prefix @2 :Bool; }
struct RowRange { first @0 :UInt64; end @1 :UInt64; }
struct FileRows { file @0 :Attached.OutsideFile; rows @1 :List(RowRange); }
struct QueryCursor {
  segment @0 :UInt32;
  range @1 :Model.KeyRange;
  files @2 :List(FileRows);
  live @3 :Data;
}
struct QueryRequest {
  where @0 :Data;
  columns @1 :List(Data);
  noIndex @2 :Bool;
  useIndex @3 :Data;
  countStripes @4 :Bool;
  rowsMax @5 :UInt64;
  cursor @6 :QueryCursor;
  filter @7 :Data;
  rowBounds @8 :List(RowBound);
  shape @9 :ResultShape;
  explain @10 :Bool;
  parameters @11 :List(Literal);
  quotedColumns @12 :List(Data);
}
struct PlanNote { path @0 :Data; used @1 :Bool; reason @2 :Data; }
struct QueryPage {
  result @0 :Model.Schema;
  indexes @1 :List(Data);
  stripesTotal @2 :UInt64;
  rows @3 :Data;
  remaining @4 :List(QueryCursor);
  rowsRead @5 :UInt64;
  stripesRead @6 :UInt64;
  matches @7 :UInt64;
  notes @8 :List(PlanNote);
  bytesRead @9 :UInt64;
}
struct FileRequest { name @0 :Data; offset @1 :UInt64; }
struct IndexCoverage { filesBehind @0 :UInt64; rowsBehind @1 :UInt64; }
struct Coverage { indexes @0 :List(Model.Entry(IndexCoverage)); }
