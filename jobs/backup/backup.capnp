# A manifest is stored in a backup, and the rest in the log: add fields at the end, and never
# renumber one. backup_folder.h and backup.h say what they mean.
@0xb6c1e94d72a35f08;
$import "/capnp/c++.capnp".namespace("sidekey::proto");
using Model = import "/shared/model/model.capnp";

struct Manifest { cluster @0 :Data; timeMs @1 :Int64; tables @2 :List(Model.Table); }
struct BackupRequest { folder @0 :Data; replaces @1 :Bool; manifest @2 :Manifest; }
struct CopiedFile { file @0 :Model.DataFile; parts @1 :List(Model.DataFile); }
struct CopiedFiles { files @0 :List(CopiedFile); }
struct RestoreRequest { folder @0 :Data; manifest @1 :Manifest; uploaded @2 :List(CopiedFile); }
struct BackupReport {
  timeMs @0 :Int64;
  tables @1 :UInt64;
  files @2 :UInt64;
  bytes @3 :UInt64;
  bytesCopied @4 :UInt64;
}
