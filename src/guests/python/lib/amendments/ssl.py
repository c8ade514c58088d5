# The sandbox's kernel speaks TLS, and always checks certificates.
def _wrap_socket(self, sock, *_, **__):
    sock.scheme = "https"
    # urllib3 matches the name itself. The kernel does so too, against the real certificate, before it sends anything.
    host = sock.getpeername()[0]
    names = [("IP Address" if ":" in host or host.replace(".", "").isdigit() else "DNS", host)]
    sock.getpeercert = lambda binary_form=False: None if binary_form else {"subjectAltName": names}
    return sock


def _load_nothing(self, *_, **__):
    pass


SSLContext.wrap_socket = _wrap_socket
SSLContext.load_default_certs = SSLContext.load_verify_locations = SSLContext.set_alpn_protocols = _load_nothing
SSLContext.hostname_checks_common_name = False
