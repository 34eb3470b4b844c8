# Stored in the log while a job runs. The folder's headers say what the fields mean.
@0xc81d4e92f07b5a36;
$import "/capnp/c++.capnp".namespace("sidekey::proto");
using Model = import "/shared/model/model.capnp";

struct InputFile {
  name @0 :Data;
  bytes @1 :UInt64;
  parts @2 :List(Model.DataFile);
  localPath @3 :Data;
  modifiedNs @4 :Int64;
  headerless @5 :Bool;
  uri @6 :Data;
  identity @7 :Data;
}
enum LoadMode { merge @0; append @1; replace @2; }
struct LoadRequest {
  files @0 :List(InputFile);
  key @1 :List(Data);
  family @2 :Data;
  types @3 :List(Model.Entry(Model.Type));
  nullTexts @4 :List(Data);
  delimiter @5 :Data;
  keepLastDuplicate @6 :Bool;
  mode @7 :LoadMode;
  columns @8 :List(Data);
  binary @9 :Bool;
}
struct LoadSpec { request @0 :LoadRequest; before @1 :Model.Schema; lastRowNumber @2 :Int64; }
struct FitCheck { rowKey @0 :List(Model.ColumnDef); indexes @1 :List(Model.IndexDef); }

struct TypeEvidence { seen @0 :Bool; ruledOut @1 :UInt8; scale @2 :UInt8; }
struct FileColumn { name @0 :Data; type @1 :Model.Type; evidence @2 :TypeEvidence; }
struct FilePiece { start @0 :UInt64; rowsBefore @1 :UInt64; rows @2 :UInt64; }
struct FileShape { columns @0 :List(FileColumn); pieces @1 :List(FilePiece); bytes @2 :UInt64; identity @3 :Data; }

struct FilePlan { rowsBefore @0 :UInt64; columns @1 :List(UInt32); keyColumns @2 :List(UInt32); }
struct LoadPlan { schema @0 :Model.Schema; files @1 :List(FilePlan); lastRowNumber @2 :Int64; }
struct LoadPiece { file @0 :UInt32; piece @1 :FilePiece; bytes @2 :UInt64; identity @3 :Data; }
