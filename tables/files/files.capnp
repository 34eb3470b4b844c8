# Stored in listings, and sent in a query's pieces. The folder's headers say what the fields mean.
@0xe5c2a9d4173b86f1;
$import "/capnp/c++.capnp".namespace("sidekey::proto");

struct PartitionCell { column @0 :Data; present @1 :Bool; text @2 :Data; }
struct DeleteFile { kind @0 :UInt8; uri @1 :Data; offset @2 :UInt64; bytes @3 :UInt64; rows @4 :UInt64; detail @5 :Data; }
struct ListedFile {
  uri @0 :Data;
  bytes @1 :UInt64;
  identity @2 :Data;
  isLogged @3 :Bool;
  partition @4 :List(PartitionCell);
  deletes @5 :List(UInt32);
}
struct FileListing { files @0 :List(ListedFile); reading @1 :UInt32; deletes @2 :List(DeleteFile); needsLoggedFiles @3 :Bool; }
struct RowRange { first @0 :UInt64; end @1 :UInt64; }
struct FileRows { file @0 :ListedFile; rows @1 :List(RowRange); }
struct FileScan { files @0 :List(FileRows); }
