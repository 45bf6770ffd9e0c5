# Runs a command on Linux, and decides on each of its connections through a seccomp filter. In the mode `landlock` it
# also keeps the command from other files and processes. It is written in Perl because Node.js can't make these system
# calls, and every Debian and Ubuntu has Perl. It guards against accidents, and is no security boundary.
#
# Usage: supervisor.pl KEY=VALUE... -- COMMAND...      supervisor.ts describes the keys.
use strict;

my %option = (host => [], socket => [], write => []);
while ((my $word = shift @ARGV) ne '--') {
    my ($key, $value) = split /=/, $word, 2;
    ref $option{$key} ? push @{ $option{$key} }, $value : ($option{$key} = $value);
}
my $uses_landlock = $option{mode} eq 'landlock';
my $shares_network = $option{mode} ne 'watch';

sub give_up {
    print STDERR "The barrier around the replay could not be set up: $_[0] ($!).\n";
    exit 125;
}

sub contents {
    open my $file, '<', $_[0] or return '';
    local $/;
    return scalar <$file>;
}

# The numbers of the system calls, from the kernel's unistd headers: on x86-64, then on ARM64.
my %NUMBERS = (
    prctl => [157, 167], seccomp => [317, 277], bind => [49, 200], listen => [50, 201], connect => [42, 203],
    sendto => [44, 206], sendmsg => [46, 211], sendmmsg => [307, 269], kill => [62, 129], truncate => [76, 45],
    chmod => [90], chown => [92], lchown => [94], utime => [132], utimes => [235], futimesat => [261],
    fchmod => [91, 52], fchown => [93, 55], fchmodat => [268, 53], fchmodat2 => [452, 452], fchownat => [260, 54],
    utimensat => [280, 88],
);
my ($PIDFD_OPEN, $LANDLOCK_CREATE, $LANDLOCK_ADD, $LANDLOCK_RESTRICT) = (434, 444, 445, 446);
my ($EPERM, $ENOENT, $ECONNREFUSED, $O_PATH, $AT_SYMLINK_NOFOLLOW, $CONTINUE) = (1, 2, 111, 0x200000, 0x100, -1);

my $machine = do { open my $self, '<', '/proc/self/exe'; read $self, my $header, 20; unpack 'x18 v', $header };
my $column = { 62 => 0, 183 => 1 }->{$machine};
my %number = map { $_ => $NUMBERS{$_}[ $column // 2 ] } keys %NUMBERS;

sub memory {
    my ($pid, $address, $length) = @_;
    open my $file, '<', "/proc/$pid/mem" or return '';
    sysseek $file, $address, 0;
    sysread $file, my $bytes, $length;
    return $bytes // '';
}

# The real path that a process means by a name, which starts at `$start` unless it is absolute.
sub resolve {
    my ($pid, $name, $start) = @_;
    $name =~ s{^/proc/(self|thread-self)/}{/proc/$pid/};
    my $whole = $name =~ m{^/} ? $name : "/proc/$pid/$start" . ($name eq '' ? '' : "/$name");
    sysopen my $file, $whole, $O_PATH or return undef;
    return readlink '/proc/self/fd/' . fileno $file;
}

sub resolve_folder_only {
    my ($pid, $name, $start) = @_;
    my ($folder, $last) = $name =~ m{^(.*/|)([^/]*)$}s;
    my $real = resolve($pid, $folder, $start);
    return defined $real ? "$real/$last" : undef;
}

sub report {
    open my $log, '>>', $option{log} or return;
    print $log "$_[0]\n";
}

# Connections

my (%own_inode, %own_socket, %own_port, %was_refused);
my %is_granted = map { $_ => 1 } @{ $option{host} }, @{ $option{socket} };
# The C library asks these for user names and writes to the system log. Neither changes anything of the user's.
my $LIBRARY_SOCKET = qr{^(/var)?/run/systemd/(userdb|journal)/|^/var/lib/sss/pipes/nss$|^/dev/log$};
# It tries these before it asks a name server itself.
my $RESOLVER_SOCKET = qr{/run/(nscd|systemd/resolve|avahi-daemon)/};

sub refuse {
    report($_[0]);
    $was_refused{ $_[0] } = 1;
    return $ECONNREFUSED;
}

sub note_socket {
    my ($pid, $descriptor) = @_;
    $own_inode{$1} = 1 if readlink("/proc/$pid/fd/$descriptor") =~ /^socket:\[(\d+)\]/;
}

sub is_own_port {
    my $port = sprintf '%04X', shift;
    for my $table (qw(tcp tcp6 udp udp6)) {
        open my $lines, '<', "/proc/net/$table" or next;
        while (<$lines>) {
            my (undef, $local, undef, $state, @rest) = split;
            # Listening sockets come first in a TCP table, and the rest is slow to read.
            last if $table =~ /tcp/ && $state !~ /^(0A|st)$/;
            return 1 if $local =~ /:$port$/ && $own_inode{ $rest[5] };
        }
    }
    return 0;
}

sub socket_name {
    my $name = substr $_[0], 2;
    return $name =~ /^\0/ ? $name : $name =~ s/\0.*//sr;
}

sub decide_on_socket_file {
    my ($pid, $name) = @_;
    return $own_socket{$name} || !$shares_network ? $CONTINUE : $ECONNREFUSED if $name =~ /^\0/;
    my $named = resolve_folder_only($pid, $name, 'cwd');
    my $real = resolve($pid, $name, 'cwd') // return $CONTINUE;
    return $CONTINUE if $own_socket{$named} || $own_socket{$real} || $is_granted{$real} || $real =~ $LIBRARY_SOCKET;
    return $option{dns} ? $CONTINUE : $ENOENT if $real =~ $RESOLVER_SOCKET;
    return -S $real || -c $real ? refuse($real) : $CONTINUE;
}

sub text_of_ip {
    my $bytes = shift;
    $bytes =~ s/^\0{10}\xff\xff(?=.{4}\z)//s;
    return join '.', unpack 'C4', $bytes if length $bytes == 4;
    require Socket;
    return Socket::inet_ntop(Socket::AF_INET6(), $bytes);
}

# Returns `$CONTINUE`, an error number, or a list that holds the address of a name server that the run may not ask.
sub decide_on_address {
    my ($pid, $address) = @_;
    my ($family, $port) = unpack 'S n', $address;
    return decide_on_socket_file($pid, socket_name($address)) if $family == 1;
    return $CONTINUE if $family != 2 && $family != 10;
    my $ip = text_of_ip($family == 2 ? substr $address, 4, 4 : substr $address, 8, 16);
    my $is_local = $ip =~ /^(127\.|0\.0\.0\.0$|::1?$)/;
    my $host = $is_local ? 'loopback' : $ip;
    # The C library connects to these ports only to learn a route. Nothing is sent.
    return $CONTINUE if $port == 0 || $port == 65535 || $is_granted{"$host $port"} || $is_granted{"$host *"};
    my $shown = $is_local ? "127.0.0.1:$port" : $ip =~ /:/ ? "[$ip]:$port" : "$ip:$port";
    if (!(($is_local || is_own_address($ip)) && ($own_port{$port} ||= is_own_port($port)))) {
        return $port != 53 ? refuse($shown) : $option{dns} ? $CONTINUE : [$shown];
    }
    # A test may wait for its own server by trying to connect until it is up.
    report("own $shown") if delete $was_refused{$shown};
    return $CONTINUE;
}

sub is_own_address { contents('/proc/net/fib_trie') =~ /\Q $_[0]\E\n +\/32 host LOCAL/ }

# A run that may not ask a name server asks us, so that the name can be reported. No name exists.
my @name_queries;

sub stand_in_for_name_server {
    my ($listener, $id, $descriptor, $server) = @_;
    socketpair my $ours, my $theirs, 1, 5 | 0x800, 0 or return refuse($server);
    ioctl $listener, 0x40182103, my $request = pack 'a8 L4', $id, 1, fileno $theirs, $descriptor, 0x80000
      or return refuse($server);
    push @name_queries, { socket => $ours, server => $server };
    return 0;
}

# Returns false once the run has closed its end. A resolver that asks nothing is reported by its server.
sub answer_name_query {
    my $asker = shift;
    my $socket = $asker->{socket};
    my $server = delete $asker->{server};
    my $query;
    if (!sysread $socket, $query, 512) {
        report($server) if $server;
        return 0;
    }
    my ($id, $question) = $query =~ /^(..).{10}([^\0]*\0.{4})/s or return 0;
    my $name = join '.', unpack '(C/a)*', substr $question, 0, -5;
    report(lc $name) if $name =~ /^[\w.-]+$/ && $name !~ /\.(arpa|invalid|example)(\.|$)/i;
    syswrite $socket, pack('a2 n5', $id, 0x8183, 1, 0, 0, 0) . $question;
    return 1;
}

my %handlers = (
    listen => sub { note_socket(@_); $CONTINUE },
    bind => sub {
        my ($pid, $descriptor, $pointer, $length) = @_;
        note_socket($pid, $descriptor);
        my $address = memory($pid, $pointer, $length & 0xff);
        return $CONTINUE if unpack('S', $address) != 1;
        my $name = socket_name($address);
        $own_socket{ $name =~ /^\0/ ? $name : resolve_folder_only($pid, $name, 'cwd') } = 1;
        return $CONTINUE;
    },
    connect => sub {
        my ($pid, $descriptor, $pointer, $length) = @_;
        note_socket($pid, $descriptor);
        return $pointer ? decide_on_address($pid, memory($pid, $pointer, $length & 0xff)) : $CONTINUE;
    },
);
if ($shares_network) {
    # A datagram needs no connection.
    my $send = sub { my $answer = $handlers{connect}->(@_); ref $answer ? refuse(@$answer) : $answer };
    $handlers{sendto} = sub { $send->(@_[ 0, 1, 5, 6 ]) };
    $handlers{sendmsg} = $handlers{sendmmsg} = sub { $send->(@_[ 0, 1 ], unpack 'Q L', memory($_[0], $_[2], 12)) };
}

# What Landlock leaves open: signals before Linux 6.12, and a file's mode, owner and times.

sub parent_and_group { contents("/proc/$_[0]/stat") =~ /.*\) \S (\d+) (\d+)/s }

sub is_outside {
    my $pid = shift;
    ($pid) = parent_and_group($pid) while $pid && $pid > 1 && $pid != $$;
    return defined $pid && $pid != $$;
}

sub decide_on_signal {
    my ($pid, $target, $signal) = map { unpack 'l', pack 'L', $_ & 0xffffffff } @_;
    return $CONTINUE if $signal == 0 || $target == 0;
    my @members = $target > 0 ? $target : grep { (parent_and_group($_))[1] == -$target } do {
        opendir my $processes, '/proc';
        grep /^\d+$/, readdir $processes;
    };
    return $target == -1 || grep({ is_outside($_) } @members) ? $EPERM : $CONTINUE;
}

sub decide_on_file {
    my ($pid, $descriptor, $pointer, $flags) = @_;
    my $start = ($descriptor & 0xffffffff) == 0xffffff9c ? 'cwd' : 'fd/' . ($descriptor & 0xffffffff);
    my $name = $pointer ? memory($pid, $pointer, 4096) =~ s/\0.*//sr : '';
    my $real = ($flags & $AT_SYMLINK_NOFOLLOW && $name ne '' ? \&resolve_folder_only : \&resolve)->($pid, $name, $start);
    return $CONTINUE if $real !~ m{^/} || $real =~ m{^/(dev/(shm|pts)/|memfd:)};
    return grep({ index("$real/", "$_/") == 0 } @{ $option{write} }) ? $CONTINUE : $EPERM;
}

if ($uses_landlock) {
    my $here = -100 & 0xffffffff;
    $handlers{kill} = \&decide_on_signal;
    $handlers{$_} = sub { decide_on_file($_[0], $here, $_[1], 0) } for qw(chmod chown utime utimes truncate);
    $handlers{lchown} = sub { decide_on_file($_[0], $here, $_[1], $AT_SYMLINK_NOFOLLOW) };
    $handlers{$_} = sub { decide_on_file($_[0], $_[1], 0, 0) } for qw(fchmod fchown);
    $handlers{$_} = sub { decide_on_file(@_[ 0 .. 2 ], 0) } for qw(fchmodat futimesat);
    $handlers{$_} = sub { decide_on_file(@_[ 0 .. 2, 4 ]) } for qw(fchmodat2 utimensat);
    $handlers{fchownat} = sub { decide_on_file(@_[ 0 .. 2, 5 ]) };
}

sub restrict_writes {
    my $version = syscall $LANDLOCK_CREATE, 0, 0, 1;
    # The first version refuses every move of a file from one folder to another.
    give_up('this kernel has no Landlock of version 2 or later') if $version < 2;
    my $write_file = $version >= 3 ? 0x4002 : 0x2;
    my $all_writes = $write_file | 0x3ff0;
    my $ruleset = syscall $LANDLOCK_CREATE, my $handled = pack('Q3', $all_writes, 0, $version >= 6 ? 2 : 0), 24, 0;
    my %rights = ('/dev' => $write_file, '/proc' => $write_file, map { $_ => $all_writes } '/dev/shm', @{ $option{write} });
    for my $folder (keys %rights) {
        sysopen my $handle, $folder, $O_PATH or next;
        syscall $LANDLOCK_ADD, $ruleset, 1, my $rule = pack('Q l', $rights{$folder}, fileno $handle), 0;
    }
    syscall($LANDLOCK_RESTRICT, $ruleset, 0) == 0 or give_up('Landlock refused the rules');
}

# Returns the handle on which the kernel asks about each call that has a handler, or undef if it offers none.
sub install_filter {
    return undef unless defined $column;
    my ($LOAD, $JUMP_IF_EQUAL, $RETURN, $ALLOW, $ASK) = (0x20, 0x15, 0x06, 0x7fff0000, 0x7fc00000);
    my @program = ([$LOAD, 0, 0, 4], [$JUMP_IF_EQUAL, 1, 0, 0xc0000000 | $machine], [$RETURN, 0, 0, $ALLOW], [$LOAD, 0, 0, 0]);
    push @program, [$JUMP_IF_EQUAL, 0, 1, $_], [$RETURN, 0, 0, $ASK]
      for map { $number{$_} // () } grep { $_ ne 'sendto' } keys %handlers;
    # Most calls of sendto have no address: its length, the sixth argument, is zero.
    push @program, [$JUMP_IF_EQUAL, 0, 3, $number{sendto}], [$LOAD, 0, 0, 56], [$JUMP_IF_EQUAL, 1, 0, 0], [$RETURN, 0, 0, $ASK]
      if $handlers{sendto};
    my $code = join '', map { pack 'S C C L', @$_ } @program, [$RETURN, 0, 0, $ALLOW];
    my $filter = pack 'S x6 P', length($code) / 8, $code;
    syscall $number{prctl}, 38, 1, 0, 0, 0;    # No new privileges, which both seccomp and Landlock ask for.
    syscall $number{prctl}, 36, 1, 0, 0, 0;    # Orphans become our children, and so stay the run's own.
    # A listener, and no slower speculation. Since Linux 5.19, signals need not interrupt a call that we look at.
    for my $flags (0x2c, 0x0c) {
        my $descriptor = syscall $number{seccomp}, 1, $flags, $filter;
        if ($descriptor >= 0) { open my $listener, '<&=', $descriptor; return $listener }
    }
    return undef;
}

my %handler_of = map { defined $number{$_} ? ($number{$_} => $handlers{$_}) : () } keys %handlers;

sub answer_call {
    my $listener = shift;
    ioctl $listener, 0xc0502100, my $call = "\0" x 80 or return;
    my ($id, $pid, $number, @arguments) = unpack 'a8 L x4 l x12 Q6', $call;
    my $answer = $handler_of{$number}->($pid, @arguments);
    $answer = stand_in_for_name_server($listener, $id, $arguments[0] & 0xffffffff, @$answer) if ref $answer;
    ioctl $listener, 0xc0182101, my $reply = pack 'a8 q l L', $id, 0, $answer == $CONTINUE ? (0, 1) : (-$answer, 0);
}

delete $ENV{PERL_BADLANG};
my $listener = install_filter();
if (!$listener) {
    give_up('the kernel offers no seccomp listener, which is needed to open only some addresses') if $shares_network;
    exec { $ARGV[0] } @ARGV or give_up("$ARGV[0] did not start");
}
my $child = fork // give_up('no process could be started');
if ($child == 0) {
    restrict_writes() if $uses_landlock;
    exec { $ARGV[0] } @ARGV or give_up("$ARGV[0] did not start");
}

# After SIGTERM we stay until every process has ended, so that the tests can still reach their service to clean up.
my ($is_ending, $status);
$SIG{TERM} = sub { $is_ending = 1 };
$SIG{CHLD} = $SIG{PIPE} = sub { };
my $child_ended = syscall $PIDFD_OPEN, $child, 0;
while (1) {
    my $ended;
    while (($ended = waitpid -1, 1) > 0) { $status = $? if $ended == $child }
    last if defined $status && (!$is_ending || $ended < 0);
    my $ready = '';
    vec($ready, $_, 1) = 1 for fileno $listener, map({ fileno $_->{socket} } @name_queries), defined $status || $child_ended < 0 ? () : $child_ended;
    select($ready, undef, undef, 0.2) > 0 or next;
    @name_queries = grep { !vec($ready, fileno $_->{socket}, 1) || answer_name_query($_) } @name_queries;
    answer_call($listener) if vec $ready, fileno $listener, 1;
}
exit($status & 127 ? 128 + ($status & 127) : $status >> 8);
