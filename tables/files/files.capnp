# Stored in listings, and sent in a query's pieces. The folder's headers say what the fields mean.
@0xe5c2a9d4173b86f1;
$import "/capnp/c++.capnp".namespace("sidekey::proto");

struct OutsideFile { uri @0 :Data; bytes @1 :UInt64; identity @2 :Data; }
struct FileListing { files @0 :List(OutsideFile); reading @1 :UInt32; }
struct RowRange { first @0 :UInt64; end @1 :UInt64; }
struct FileRows { file @0 :OutsideFile; rows @1 :List(RowRange); }
struct FileScan { files @0 :List(FileRows); }
