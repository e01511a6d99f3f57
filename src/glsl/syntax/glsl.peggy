// GLSL ES 1.00 and 3.00 after preprocessing, for the Peggy parser generator.
//
// The input has one character for each token, which syntax.ts chooses. Punctuation stands for itself, and:
//   a  a name      q  a qualifier    +  + or -      !  ! or ~     *  any other binary operator
//   0  a number    #  ++ or --       %  a compound assignment
//
// No rule that can hold itself is tried twice at one place, so time stays linear even for input that fails.

{
  const { tokens, leaf, branch, chain } = options;
  const here = (kind, children) => branch(kind, tokens[offset()], children);
  const optional = (part) => (part ? [part] : []);

  /** Each suffix is a kind, its own token if it has one, and the children that follow the operand. */
  function suffixed(operand, suffixes) {
    let whole = operand;
    for (let index = 0; index < suffixes.length; index++) {
      const { kind, token = operand.token, children } = suffixes[index];
      whole = branch(kind, token, [whole].concat(children));
    }
    return whole;
  }
}

// A rule with a name in quotes keeps no list of what it expected, which is quicker. Only a mistake needs the second try.
Shader = @Unexplained !. / Parts
Unexplained "a shader" = Parts
Parts = parts:(Function / InterfaceBlock / Declaration / ";" { return null; })* { return parts.filter(Boolean); }
Condition = value:Assignment { return [value]; }

// Declarations

Function = qualifiers:Qualifier* type:Type name:Name "(" parameters:Parameter|.., ","| ")" body:(Block / ";" { return null; })
  { return here('Function', qualifiers.concat(type, name, parameters, optional(body))); }
Parameter = qualifiers:Qualifier* type:Type declarator:Declarator?
  { return here('Parameter', qualifiers.concat(type, optional(declarator))); }
InterfaceBlock = (Qualifier+ Name "{" Declaration* "}" Declarator? / SoftQualifier "q") ";"
  { return here('InterfaceBlock', []); }

Declaration = qualifiers:Qualifier* type:(Struct / Type) declarators:Declarator|.., ","|
  &{ return qualifiers.length + declarators.length > 0 || type.kind === 'Struct'; } ";"
  { return here('Declaration', qualifiers.concat(type, declarators)); }
Declarator = "a" sizes:Size* value:("=" @Assignment)? { return here('Declarator', sizes.concat(optional(value))); }
Size = "[" length:Assignment? "]" { return here('Size', optional(length)); }
Struct = STRUCT name:Name? "{" members:Declaration+ "}" { return here('Struct', optional(name).concat(members)); }

// It has the shape of an expression, since the name of a constructor is parsed as one.
Type = name:Name indices:Index* { return suffixed(name, indices); }

// "smooth", "centroid" and "layout" are free for use as names in GLSL ES 1.00.
Qualifier = ("q" / SoftQualifier &[aq]) { return leaf('Qualifier', tokens[offset()]); }
SoftQualifier
  = &{ return tokens[offset()]?.text === 'layout'; } "a" "(" Assignment|1.., ","| ")"
  / &{ return /^(?:smooth|centroid)$/.test(tokens[offset()]?.text); } "a"

// Statements

Statement = Block / If / For / While / Do / Switch / Jump / Simple
Simple = Declaration / value:Expression? ";" { return here('Evaluate', optional(value)); }
Block = "{" statements:Statement* "}" { return here('Block', statements); }
If = IF "(" test:Expression ")" body:Statement otherwise:(ELSE @Statement / !ELSE)
  { return here('If', [test, body].concat(optional(otherwise))); }
For = FOR "(" start:Simple test:Test ";" step:Step ")" body:Statement { return here('For', [start, test, step, body]); }
While = WHILE "(" !")" test:Test ")" body:Statement { return here('While', [test, body]); }
Do = DO body:Statement WHILE "(" test:Expression ")" ";" { return here('Do', [body, here('Test', [test])]); }
Test = test:(Binding / Expression)? { return here('Test', optional(test)); }
Binding = type:Type declarator:Declarator { return here('Binding', [type, declarator]); }
Step = step:Expression? { return here('Step', optional(step)); }
Switch = SWITCH "(" selector:Expression ")" "{" cases:Case* "}" { return here('Switch', [selector].concat(cases)); }
Case = label:(CASE @Expression / DEFAULT { return null; }) ":" statements:Statement*
  { return here('Case', optional(label).concat(statements)); }
Jump = value:(JUMP { return null; } / RETURN @Expression?) ";" { return here('Jump', optional(value)); }

// Expressions

Expression = parts:Assignment|1.., ","| { return parts.length === 1 ? parts[0] : here('Sequence', parts); }

Assignment = first:Unary links:Link* end:(Choice / Assigned)? {
  const left = links.length === 0 ? first : chain(first, links);
  return end ? suffixed(left, [end]) : left;
}
Link = ("+" / "*") operand:Unary { return { operator: tokens[offset()], operand }; }
Choice = "?" whenTrue:Expression ":" whenFalse:Assignment { return { kind: 'Choice', children: [whenTrue, whenFalse] }; }
Assigned = ("=" / "%") value:Assignment { return { kind: 'Assignment', token: tokens[offset()], children: [value] }; }

Unary
  = operand:Primary suffixes:Suffix* { return suffixes.length === 0 ? operand : suffixed(operand, suffixes); }
  / [+!#] operand:Unary { return here('Prefix', [operand]); }
Primary
  = Name
  / "0" { return leaf('Number', tokens[offset()]); }
  / "(" inner:Expression ")" { return here('Group', [inner]); }
Suffix
  = "(" children:Assignment|.., ","| ")" { return { kind: 'Call', children }; }
  / "." "a" { return { kind: 'Member', token: tokens[offset() + 1], children: [] }; }
  / "#" { return { kind: 'Postfix', token: tokens[offset()], children: [] }; }
  / Index
Index = "[" index:Expression? "]" { return { kind: 'Index', children: optional(index) }; }
Name = "a" { return leaf('Name', tokens[offset()]); }

// Keywords. JUMP is "break", "continue" or "discard".

IF = "I"
ELSE = "E"
FOR = "F"
WHILE = "W"
DO = "D"
SWITCH = "S"
CASE = "C"
DEFAULT = "O"
JUMP = "J"
RETURN = "R"
STRUCT = "T"
