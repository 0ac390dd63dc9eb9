<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE coverage SYSTEM "http://cobertura.sourceforge.net/xml/coverage-04.dtd">
<coverage line-rate="0.4074074" branch-rate="0" version="" timestamp="1798611616384" lines-covered="11" lines-valid="27" branches-covered="0" branches-valid="0" complexity="0">
  <sources>
    <source>/ci/tariff</source>
  </sources>
  <packages>
    <package name="example.com/tariff" line-rate="0.4074074" branch-rate="0" complexity="0">
      <classes>
        <class name="-" filename="tariff.go" line-rate="0.4074074" branch-rate="0" complexity="0">
          <methods>
            <method name="Discount" signature="" line-rate="1" branch-rate="0" complexity="0">
              <lines>
                <line number="13" hits="1"></line>
                <line number="14" hits="1"></line>
                <line number="15" hits="1"></line>
                <line number="16" hits="1"></line>
                <line number="17" hits="1"></line>
              </lines>
            </method>
            <method name="Total" signature="" line-rate="0.6" branch-rate="0" complexity="0">
              <lines>
                <line number="20" hits="1"></line>
                <line number="21" hits="1"></line>
                <line number="22" hits="0"></line>
                <line number="23" hits="0"></line>
                <line number="24" hits="1"></line>
              </lines>
            </method>
            <method name="Rebate" signature="" line-rate="0" branch-rate="0" complexity="0">
              <lines>
                <line number="27" hits="0"></line>
                <line number="28" hits="0"></line>
                <line number="29" hits="0"></line>
              </lines>
            </method>
            <method name="Postage" signature="" line-rate="0" branch-rate="0" complexity="0">
              <lines>
                <line number="31" hits="0"></line>
                <line number="32" hits="0"></line>
                <line number="33" hits="0"></line>
                <line number="34" hits="0"></line>
                <line number="35" hits="0"></line>
                <line number="36" hits="0"></line>
                <line number="37" hits="0"></line>
                <line number="38" hits="0"></line>
              </lines>
            </method>
            <method name="Ticket" signature="" line-rate="0" branch-rate="0" complexity="0">
              <lines>
                <line number="41" hits="0"></line>
                <line number="42" hits="0"></line>
                <line number="43" hits="0"></line>
              </lines>
            </method>
            <method name="QuoteFor" signature="" line-rate="1" branch-rate="0" complexity="0">
              <lines>
                <line number="45" hits="1"></line>
                <line number="46" hits="1"></line>
                <line number="47" hits="1"></line>
              </lines>
            </method>
          </methods>
          <lines>
            <line number="13" hits="1"></line>
            <line number="14" hits="1"></line>
            <line number="15" hits="1"></line>
            <line number="16" hits="1"></line>
            <line number="17" hits="1"></line>
            <line number="20" hits="1"></line>
            <line number="21" hits="1"></line>
            <line number="22" hits="0"></line>
            <line number="23" hits="0"></line>
            <line number="24" hits="1"></line>
            <line number="27" hits="0"></line>
            <line number="28" hits="0"></line>
            <line number="29" hits="0"></line>
            <line number="31" hits="0"></line>
            <line number="32" hits="0"></line>
            <line number="33" hits="0"></line>
            <line number="34" hits="0"></line>
            <line number="35" hits="0"></line>
            <line number="36" hits="0"></line>
            <line number="37" hits="0"></line>
            <line number="38" hits="0"></line>
            <line number="41" hits="0"></line>
            <line number="42" hits="0"></line>
            <line number="43" hits="0"></line>
            <line number="45" hits="1"></line>
            <line number="46" hits="1"></line>
            <line number="47" hits="1"></line>
          </lines>
        </class>
      </classes>
    </package>
  </packages>
</coverage>
