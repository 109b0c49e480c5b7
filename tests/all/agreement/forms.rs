//! The ways in which a generated program makes and uses its keys.
//!
//! Each space stands between two tokens, where `layout` may put anything that means nothing. `~` is
//! a space that stays, and these are filled in:
//!
//! | mark | becomes |
//! |---|---|
//! | `$p` | a prefix, module or namespace |
//! | `$a`, `$b` | two names; `int $a(int)` and `int $b(int)` are defined in a file of their own |
//! | `$M` | a macro's name |
//! | `$key` | the string `"$p.$a"`, in one of its language's spellings |
//! | `$name` | the string `"$a"`, likewise |

pub struct Form {
    /// Stand in a header, or in the file that calls them.
    pub macros: &'static str,
    pub cpp: &'static str,
    /// The package's `use.py`.
    pub python: &'static str,
    /// Further files, by path.
    pub files: &'static [(&'static str, &'static str)],
    /// Keys that `list` must give, so that three empty answers do not pass for agreement. A form
    /// may make further keys in ways that ffinav need not follow, if every index does the same.
    pub keys: &'static [&'static str],
}

const REGISTRY: Form = Form {
    macros: "",
    cpp: "",
    python: "from . import _ffi_api
             _ffi_api . $a ( 1 )
             from ._ffi_api import *
             $b ( 2 )
             found = tvm . get_global_func ( $key )",
    files: &[],
    keys: &["$p.$a"],
};

const STRINGIFY: &str =
    r#"# define $M( n ) TVM_REGISTER_GLOBAL ( "$p." # n ) . set_body_typed ( n )"#;

pub const STRINGS: &[Form] = &[
    Form { cpp: "TVM_REGISTER_GLOBAL ( $key ) . set_body_typed ( $a ) ;", ..REGISTRY },
    Form {
        cpp: r#"TVM_FFI_STATIC_INIT_BLOCK ( ) {
                refl :: GlobalDef ( ) . def ( $key , $a ) . def ( "$p.$b" , [ ] ( int x ) { } ) ;
                }
                auto found = Registry :: Get ( $key ) ;"#,
        keys: &["$p.$a", "$p.$b"],
        ..REGISTRY
    },
    Form {
        cpp: r#"constexpr const char * kName = $key ;
                TVM_REGISTER_GLOBAL ( kName ) . set_body_typed ( $a ) ;
                # if 0
                TVM_REGISTER_GLOBAL ( "$p.$b" ) ;
                # endif"#,
        ..REGISTRY
    },
    Form {
        macros: r#"# define $M "$p.""#,
        cpp: "TVM_REGISTER_GLOBAL ( $M $name ) . set_body_typed ( $a ) ;",
        ..REGISTRY
    },
];

pub const MACROS: &[Form] = &[
    // Stringifies.
    Form { macros: STRINGIFY, cpp: "$M ( $a ) ;", ..REGISTRY },
    // Pastes, and forwards to a macro that stringifies.
    Form {
        macros: r#"# define $M_TEXT( n ) # n
                   # define $M( x , y ) TVM_REGISTER_GLOBAL ( "$p." $M_TEXT ( x ## y ) ) . set_body_typed ( x )"#,
        cpp: "$M ( $a , $b ) ;",
        python: "from . import _ffi_api
                 _ffi_api . $a$b ( 1 )",
        keys: &["$p.$a$b"],
        ..REGISTRY
    },
    // Forwards twice, and swaps its arguments on the way.
    Form {
        macros: r#"# define $M_INNER( f , n ) TVM_REGISTER_GLOBAL ( "$p." # n ) . set_body_typed ( f )
                   # define $M_MIDDLE( n , f ) $M_INNER ( f , n )
                   # define $M( n ) $M_MIDDLE ( n , $b )"#,
        cpp: "$M ( $a ) ;",
        ..REGISTRY
    },
    // Wraps the registration, or only renames it.
    Form {
        macros: "# define $M( k , f ) TVM_REGISTER_GLOBAL ( k ) . set_body_typed ( f )
                 # define $M_ALIAS TVM_REGISTER_GLOBAL",
        cpp: r#"$M ( $key , $a ) ;
                $M_ALIAS ( "$p.$b" ) . set_body_typed ( $b ) ;"#,
        ..REGISTRY
    },
    // Variadic.
    Form {
        macros: r#"# define $M_ONE( n , ... ) TVM_REGISTER_GLOBAL ( "$p." # n ) . set_body_typed ( __VA_ARGS__ )
                   # define $M( ... ) $M_ONE ( __VA_ARGS__ )"#,
        cpp: "$M ( $a , [ ] ( int x , int y ) { return x ; } ) ;",
        ..REGISTRY
    },
    // The key's start is an argument, and its end is in the macro.
    Form {
        macros: r#"# define $M( space ) TVM_REGISTER_GLOBAL ( # space ".$a" ) . set_body_typed ( $a )"#,
        cpp: "$M ( $p ) ;",
        ..REGISTRY
    },
    // Two headers define the macro, and the include chooses.
    Form {
        cpp: r#"# include "near.h"
                $M ( $a ) ;"#,
        files: &[
            ("src/near.h", STRINGIFY),
            ("other/far.h", r#"# define $M( n ) TVM_REGISTER_GLOBAL ( "far." # n )"#),
        ],
        ..REGISTRY
    },
];

pub const LISTS: &[Form] = &[
    // The list takes the macro to apply.
    Form {
        macros: "# define $M_EACH( X ) X ( $a ) X ( $b )",
        cpp: r#"# define $M( n ) TVM_REGISTER_GLOBAL ( "$p." # n ) . set_body_typed ( n ) ;
                $M_EACH ( $M )"#,
        keys: &["$p.$a", "$p.$b"],
        ..REGISTRY
    },
    // The list calls a macro that its user defines.
    Form {
        macros: "# define $M_ALL $M ( $a ) $M ( $b )",
        cpp: r#"# define $M( n ) TVM_REGISTER_GLOBAL ( "$p." # n ) . set_body_typed ( n ) ;
                $M_ALL
                $M ( last )
                # undef $M"#,
        keys: &["$p.last"],
        ..REGISTRY
    },
    // The list is a file.
    Form {
        cpp: r#"# define $M( n ) TVM_REGISTER_GLOBAL ( "$p." # n ) . set_body_typed ( n ) ;
                # include "list.def"
                # undef $M"#,
        files: &[("src/list.def", "$M ( $a )\n$M ( $b )")],
        keys: &["$p.$a", "$p.$b"],
        ..REGISTRY
    },
];

const MODULE: Form = Form {
    python: "from . import _$p as native
             native . $a ( 1 )
             from ._$p import $b",
    keys: &["_$p.$a"],
    ..REGISTRY
};

const OPERATORS: Form = Form {
    python: "import torch
             torch . ops . $p . $a ( 1 )
             torch . ops . $p . $b . default ( 2 )",
    keys: &["$p::$a"],
    ..REGISTRY
};

pub const BINDINGS: &[Form] = &[
    Form {
        cpp: r#"PYBIND11_MODULE ( _$p , m ) {
                m . def ( $name , & $a , py :: arg ( "x" ) ) ;
                py :: class_ < Thing > ( m , "Thing" ) . def ( "$b" , & $b ) ;
                }"#,
        keys: &["_$p.$a", "_$p.Thing.$b"],
        ..MODULE
    },
    Form {
        macros: "# define $M( n ) m . def ( # n , & n )",
        cpp: "void bind ( py :: module_ & m ) { $M ( $a ) ; $M ( $b ) ; }",
        files: &[("src/module.cc", "PYBIND11_MODULE ( _$p , top ) { bind ( top ) ; }")],
        ..MODULE
    },
    Form {
        cpp: r#"TORCH_LIBRARY ( $p , m ) {
                m . def ( "$a(Tensor~x)~->~" "Tensor" ) ;
                m . def ( "$b" , & $b ) ;
                }"#,
        files: &[(
            "src/cpu.cc",
            "TORCH_LIBRARY_IMPL ( $p , CPU , m ) { m . impl ( $name , & $a ) ; }",
        )],
        keys: &["$p::$a", "$p::$b"],
        ..OPERATORS
    },
    Form {
        macros: r#"# define $M( n ) m . def ( # n "(Tensor~x)~->~Tensor" ) ; m . impl ( # n , TORCH_FN ( n ) )"#,
        cpp: "TORCH_LIBRARY_FRAGMENT ( $p , m ) { $M ( $a ) ; }",
        ..OPERATORS
    },
];

const LIBRARY: Form = Form {
    python: r#"import ctypes
               library = ctypes . CDLL ( "lib$p.so" )
               library . $p_$a ( 1 )"#,
    keys: &["$p_$a"],
    ..REGISTRY
};

pub const FUNCTIONS: &[Form] = &[
    Form {
        macros: r#"extern "C" int $p_$a ( int x ) ;"#,
        cpp: r#"extern "C" {
                const char * $p_$b ( void ) { return 0 ; }
                int $p_$a ( int x ) { return x ; }
                }"#,
        files: &[("src/caller.cc", "int caller ( ) { return $p_$a ( 1 ) ; }")],
        keys: &["$p_$a", "$p_$b"],
        ..LIBRARY
    },
    Form {
        macros: r#"# define $M( n ) extern "C" int $p_ ## n ( int x ) { return n ( x ) ; }"#,
        cpp: r#"extern "C" int $p_$b ( ) { return 0 ; }
                $M ( $a )"#,
        keys: &["$p_$b"],
        ..LIBRARY
    },
    Form {
        python: "",
        files: &[
            (
                "src/kernels.cuh",
                "__device__ int $p_$b ( int x ) { return x ; }
                 template < int N > __global__ void $p_$a ( int * x ) {
                 __shared__ int tile [ 4 ] ;
                 tile [ 0 ] = $p_$b ( * x ) ;
                 }",
            ),
            (
                "src/launch.cu",
                r#"# include "kernels.cuh"
                   void launch ( int * x ) {
                   $p_$a < 1 > <<< 1 , 32 >>> ( x ) ;
                   hipLaunchKernelGGL ( $p_$a < 2 > , 1 , 64 , 0 , 0 , x ) ;
                   }"#,
            ),
        ],
        ..LIBRARY
    },
];

pub const PYTHON: &[Form] = &[
    // Cython, with a part in another file.
    Form {
        python: "from . import fast
                 fast . $a ( 1 )
                 fast . $b ( 2 )",
        files: &[
            ("pkg/fast.pyx", "include \"part.pxi\"\ncpdef int $a ( int x ) : return x"),
            ("pkg/part.pxi", "def $b ( x ) : pass"),
        ],
        keys: &["pkg.fast.$a", "pkg.fast.$b"],
        ..REGISTRY
    },
    Form {
        cpp: "auto found = Registry :: Get ( $key ) ;",
        files: &[(
            "pkg/hooks.py",
            r#"@ tvm . register_func ( $key )
               def hook ( x ) : pass
               register_func ( "$p" '.$b' , hook )"#,
        )],
        keys: &["$p.$b"],
        ..REGISTRY
    },
    // The key is joined from a constant.
    Form {
        cpp: "auto found = Registry :: Get ( $key ) ;",
        files: &[(
            "pkg/hooks.py",
            r#"PREFIX = "$p"
               register_func ( PREFIX + "." + "$a" , print )
               register_func ( f"{PREFIX}.$b" , print )"#,
        )],
        ..REGISTRY
    },
    // A wrapper of `register_object`, which is called in another file.
    Form {
        cpp: "class Node : public Object { static constexpr const char * _type_key = $key ; } ;",
        python: "from .base import register_$p_node
                 @ register_$p_node
                 class $a ( Object ) : pass
                 @ register_$p_node
                 class $b ( Object ) : pass",
        files: &[(
            "pkg/base.py",
            r#"def register_$p_node ( cls ) : return register_object ( "$p." + cls . __name__ ) ( cls )"#,
        )],
        keys: &["$p.$a", "$p.$b"],
        ..REGISTRY
    },
    // A wrapper that is given the key's end, and whose own name tells nothing.
    Form {
        cpp: "class Node : public Object { static constexpr const char * _type_key = $key ; } ;",
        python: "from .base import expose
                 @ expose ( $name )
                 class Thing ( Object ) : pass",
        files: &[(
            "pkg/base.py",
            r#"def expose ( name ) : return register_object ( f"$p.{name}" )"#,
        )],
        ..REGISTRY
    },
];
