# Stored in the log while a job runs, or sent to clients.
# The folder's headers say what the fields mean.
@0xa35cb2196401009f;
$import "/capnp/c++.capnp".namespace("sidekey::proto");
using Model = import "/shared/model/model.capnp";

struct Survey { ranges @0 :List(Model.KeyRange); kept @1 :List(Model.Segment); }
struct IndexCoverage { filesBehind @0 :UInt64; rowsBehind @1 :UInt64; }
struct Coverage { indexes @0 :List(Model.Entry(IndexCoverage)); }
struct UnseenFiles { files @0 :UInt64; bytes @1 :UInt64; listedFiles @2 :UInt64; listedBytes @3 :UInt64; }
struct TableAddress { uri @0 :Data; catalog @1 :Data; snapshot @2 :Data; }
struct Drift { basis @0 :UInt64; attachment @1 :Model.Attachment; indexesBehind @2 :List(Data); }
