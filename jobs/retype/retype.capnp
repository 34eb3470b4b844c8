# retype.h says what the fields mean.
@0xe3925ac8170fb46d;
$import "/capnp/c++.capnp".namespace("sidekey::proto");
using Model = import "/shared/model/model.capnp";

struct RetypeRequest { types @0 :List(Model.Entry(Model.Type)); binary @1 :Bool; }
