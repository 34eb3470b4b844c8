# Stored in listings, and sent in cursors. file_listing.h and sources.h say what the fields mean.
@0xe5c2a9d4173b86f1;
$import "/capnp/c++.capnp".namespace("sidekey::proto");

struct OutsideFile { uri @0 :Data; bytes @1 :UInt64; identity @2 :Data; }
struct FileListing { files @0 :List(OutsideFile); reading @1 :UInt32; }
