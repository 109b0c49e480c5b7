pub mod model; pub mod source; pub mod workspace; pub mod syntax; pub mod dialect; pub mod link; pub mod index;
