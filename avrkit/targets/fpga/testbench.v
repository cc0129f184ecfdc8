// Tests @NAME@.v against results that gmpy2 computed. It prints one line for each that is wrong,
// and its verdict last:
//
//     iverilog -o test @NAME@.v @NAME@_tb.v && vvp test

module @NAME@_tb;
  localparam DIGITS = @DIGITS@, DIGIT_BITS = @DIGIT_BITS@, MOST_CLOCKS = @MOST_CLOCKS@;
  localparam BITS = DIGITS * DIGIT_BITS;

  reg clk = 0, rst = 1, write = 0, start = 0;
  reg [1:0] number = 0;
  reg [$clog2(DIGITS)-1:0] index = 0;
  reg [DIGIT_BITS-1:0] digit_in = 0;
  wire [DIGIT_BITS-1:0] digit_out;
  wire busy;

  @NAME@ circuit (
      .clk(clk), .rst(rst), .write(write), .number(number), .index(index), .digit_in(digit_in),
      .start(start), .busy(busy), .digit_out(digit_out)
  );

  always #5 clk = !clk;

  integer k, clocks, cases = 0, wrong = 0;
  reg [BITS-1:0] z;

  // Inputs change on the falling edge, and the circuit takes them on the rising one.
  task store(input [1:0] which, input [BITS-1:0] value);
    begin
      write = 1;
      number = which;
      for (k = 0; k < DIGITS; k = k + 1) begin
        index = k;
        digit_in = value[k*DIGIT_BITS+:DIGIT_BITS];
        @(negedge clk);
      end
      write = 0;
    end
  endtask

  task multiply(input [BITS-1:0] a, b, p, constant, expected);
    begin
      store(0, a);
      store(1, b);
      store(2, p);
      store(3, constant);
      start = 1;
      @(negedge clk) start = 0;
      for (clocks = 0; busy !== 0 && clocks < MOST_CLOCKS; clocks = clocks + 1) @(negedge clk);
      for (k = 0; k < DIGITS; k = k + 1) begin
        index = k;
        @(negedge clk) z[k*DIGIT_BITS+:DIGIT_BITS] = digit_out;
      end
      cases = cases + 1;
      if (clocks == MOST_CLOCKS || z !== expected) begin
        wrong = wrong + 1;
        $display("case %0d: after %0d clocks, z is %h and should be %h", cases, clocks, z, expected);
      end
    end
  endtask

  initial begin
    repeat (2) @(negedge clk);
    rst = 0;
@CASES@
    if (wrong != 0) $fatal(1, "FAIL: %0d of %0d results are wrong", wrong, cases);
    else $display("PASS: all %0d results are right. The last took %0d clocks.", cases, clocks);
    $finish;
  end
endmodule
