# update.h says what the fields mean.
@0xd7146be09a3c52f1;
$import "/capnp/c++.capnp".namespace("sidekey::proto");

struct UpdateRequest { names @0 :List(Data); rebuild @1 :Bool; }
