# Stored in the log while a job runs. The folder's headers say what the fields mean.
@0x9b7e41c6d82f53a7;
$import "/capnp/c++.capnp".namespace("sidekey::proto");

struct SplitParams { ranges @0 :UInt32; }
