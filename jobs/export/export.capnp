# Stored in the log while a job runs. export.h says what the fields mean.
@0xd3a7f1c65e8b2094;
$import "/capnp/c++.capnp".namespace("sidekey::proto");
using Model = import "/shared/model/model.capnp";

struct ExportedFile { name @0 :Data; parts @1 :List(Model.DataFile); }
struct ExportRequest { folder @0 :Data; files @1 :List(ExportedFile); }
