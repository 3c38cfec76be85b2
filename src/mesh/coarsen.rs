pub struct Proxy;
